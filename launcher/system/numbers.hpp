// Reads a number that stands alone.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace minimpi {

/// Nothing, unless the whole word is such a number.
template <class Number>
std::optional<Number> parse_number(std::string_view word) {
  Number number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc{} && end == word.end() ? std::optional(number) : std::nullopt;
}

}  // namespace minimpi
