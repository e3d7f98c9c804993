// Builds the sentences of errors and reports.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace minimpi {

inline void append(std::string& out, std::string_view part) {
  out += part;
}

void append(std::string& out, const void* address);

inline void append(std::string& out, const char* part) {
  out += part;
}

template <std::integral Number>
void append(std::string& out, Number number) {
  out += std::to_string(number);
}

/// Joins strings, integers and addresses.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

/// "1 rank", "2 ranks".
inline std::string counted(long long number, std::string_view noun) {
  return text(number, " ", noun, number == 1 ? "" : "s");
}

}  // namespace minimpi
