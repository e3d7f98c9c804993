// Builds the sentences of errors and reports.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>

namespace minimpi {

// None of these is inline, as thousands of copies would slow the build.
void append(std::string& out, std::string_view part);
void append(std::string& out, const std::string& part);
void append(std::string& out, const char* part);
void append(std::string& out, const void* address);
void append(std::string& out, long long number);
void append(std::string& out, unsigned long long number);

template <std::integral Number>
void append(std::string& out, Number number) {
  using Widest = std::conditional_t<std::is_signed_v<Number>, long long, unsigned long long>;
  append(out, Widest{number});
}

/// Joins strings, integers and addresses.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

/// "1 rank", "2 ranks".
std::string counted(long long number, std::string_view noun);

}  // namespace minimpi
