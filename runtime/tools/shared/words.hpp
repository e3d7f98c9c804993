// What the observers of two processes tell each other: ahead of a message, as its annotation, or on
// its own, as a remark. Each is a plain struct, whose `topic` tells it from other observers' words.
#pragma once

#include <cstring>
#include <optional>
#include <string>

#include "message/transport.hpp"

namespace minimpi {

enum class Topic : std::uint8_t {
  send_facts,
  collective_facts,
  held_send,
  clock,
  synchronous_send,
  accesses,
  undefined_bytes,
  gate,
  call_counts,
  simulated_time
};

/// Comes before each value, as an annotation may hold several.
struct WordsHead {
  Topic topic;
  std::uint16_t bytes;
};

/// The most bytes that one value may have.
constexpr std::size_t longest_value = large_cell - sizeof(WordsHead);

/// Longer bytes go as several values. An annotation has them all; remarks come one by one.
inline void post_bytes(ProcessIndex process, PacketKind kind, Topic topic, std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += longest_value) {
    const std::string_view piece = bytes.substr(done, longest_value);
    const WordsHead head{topic, static_cast<std::uint16_t>(piece.size())};
    std::string words(reinterpret_cast<const char*>(&head), sizeof head);
    transport->outbox.post_words(process, kind, words.append(piece));
  }
}

/// All values of that topic, joined.
inline std::string bytes_in(std::string_view words, Topic topic) {
  std::string bytes;
  for (WordsHead head{}; !words.empty(); words.remove_prefix(sizeof head + head.bytes)) {
    std::memcpy(&head, words.data(), sizeof head);
    bytes += words.substr(sizeof head, head.topic == topic ? head.bytes : 0);
  }
  return bytes;
}

template <class Value>
void post_words(ProcessIndex process, PacketKind kind, const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value> && sizeof value <= longest_value);
  post_bytes(process, kind, Value::topic, {reinterpret_cast<const char*>(&value), sizeof value});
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
