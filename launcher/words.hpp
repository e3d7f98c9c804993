// Takes text apart, and puts it together.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minimpi {

/// The pieces between any of the separators, without the empty ones.
inline std::vector<std::string> split(std::string_view whole, std::string_view separators) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < whole.size();) {
    const std::size_t end = std::min(whole.find_first_of(separators, start), whole.size());
    if (end > start) {
      pieces.emplace_back(whole.substr(start, end - start));
    }
    start = end + 1;
  }
  return pieces;
}

inline std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string whole;
  for (const std::string& piece : pieces) {
    whole += &piece == pieces.data() ? "" : separator;
    whole += piece;
  }
  return whole;
}

inline std::string lower_case(std::string word) {
  std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
  return word;
}

inline std::string last_name_in(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

/// Nothing, unless the whole word is such a number.
template <class Number>
std::optional<Number> parse_number(std::string_view word) {
  Number number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc{} && end == word.end() ? std::optional(number) : std::nullopt;
}

}  // namespace minimpi
