// A sentence of an error or a finding, kept in its parts. So the launcher can add the source line
// of each call, and tell a repeat from a new mistake, without reading the words.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "base/site.hpp"
#include "base/text.hpp"

namespace minimpi {

enum class FunctionId : std::uint16_t;

struct Sentence {
  struct Part {
    enum class Type : std::uint8_t {
      words,
      number,
      /// The name of `where.process`.
      rank,
      /// "MPI_Send (ring.c:12)"; only the parentheses if the function is not known.
      call,
      /// " at ring.c:12", or " in main" without debugging information.
      location,
      /// "an unnamed communicator from ring.c:9"
      object,
    };

    Type type = Type::words;
    /// How it reads without its place.
    std::string words{};
    ProcessSite where{};
    FunctionId function{};

    [[nodiscard]] bool has_place() const { return type >= Type::call; }
    auto operator<=>(const Part&) const = default;
    static auto fields(auto& self) {
      return std::tie(self.type, self.words, self.where, self.function);
    }
  };

  Sentence() = default;
  Sentence(std::string words);

  /// Without the places, which only the launcher can find.
  [[nodiscard]] std::string plain() const;

  auto operator<=>(const Sentence&) const = default;
  static auto fields(auto& self) { return std::tie(self.parts); }

  std::vector<Part> parts;
};

Sentence::Part call_at(ProcessSite where, FunctionId function = {});
Sentence::Part location_of(ProcessSite where);

void append(Sentence& out, Sentence::Part part);
void append(Sentence& out, const Sentence& more);
void append_plain(Sentence& out, Sentence::Part::Type type, std::string_view words);

void append(Sentence& out, const std::convertible_to<std::string_view> auto& words) {
  append_plain(out, Sentence::Part::Type::words, words);
}

void append(Sentence& out, std::integral auto number) {
  append_plain(out, Sentence::Part::Type::number, text(number));
}

/// Joins strings, integers, parts and other sentences.
template <class... Pieces>
Sentence sentence(const Pieces&... pieces) {
  Sentence out;
  (append(out, pieces), ...);
  return out;
}

}  // namespace minimpi
