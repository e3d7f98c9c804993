// What the observers of two processes tell each other: ahead of a message, as its annotation, or on
// its own, as a remark. Each is a plain struct, whose `topic` tells it from other observers' words.
#pragma once

#include <cstring>
#include <optional>
#include <string>

#include "message/transport.hpp"

namespace minimpi {

enum class Topic : std::uint8_t { send_facts, collective_facts, held_send };

/// Comes before each value, as an annotation may hold several.
struct WordsHead {
  Topic topic;
  std::uint16_t bytes;
};

template <class Value>
void post_words(ProcessIndex process, PacketKind kind, const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value> && sizeof value < large_cell);
  const WordsHead head{Value::topic, sizeof value};
  std::string words(reinterpret_cast<const char*>(&head), sizeof head);
  words.append(reinterpret_cast<const char*>(&value), sizeof value);
  transport->outbox.post_words(process, kind, std::move(words));
}

/// For the message that is about to go to that process.
void annotate(ProcessIndex process, const auto& value) {
  post_words(process, PacketKind::annotation, value);
}

void remark(ProcessIndex process, const auto& value) {
  post_words(process, PacketKind::remark, value);
}

template <class Value>
std::optional<Value> find_in(std::string_view words) {
  for (WordsHead head{}; !words.empty(); words.remove_prefix(sizeof head + head.bytes)) {
    std::memcpy(&head, words.data(), sizeof head);
    if (head.topic == Value::topic) {
      std::optional<Value> value(std::in_place);
      words.copy(reinterpret_cast<char*>(&*value), sizeof *value, sizeof head);
      return value;
    }
  }
  return std::nullopt;
}

}  // namespace minimpi
