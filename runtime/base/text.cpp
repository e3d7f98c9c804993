#include "base/text.hpp"

#include <array>
#include <charconv>
#include <cstdint>
#include <limits>

namespace minimpi {
namespace {

void append_digits(std::string& out, auto number, int base) {
  std::array<char, std::numeric_limits<decltype(number)>::digits10 + 2> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), number, base).ptr;
  out.append(digits.data(), end - digits.data());
}

}  // namespace

void append(std::string& out, std::string_view part) {
  out += part;
}

void append(std::string& out, const std::string& part) {
  out += part;
}

void append(std::string& out, const char* part) {
  out += part;
}

void append(std::string& out, const void* address) {
  out += "0x";
  append_digits(out, reinterpret_cast<std::uintptr_t>(address), 16);
}

void append(std::string& out, long long number) {
  append_digits(out, number, 10);
}

void append(std::string& out, unsigned long long number) {
  append_digits(out, number, 10);
}

std::string counted(long long number, std::string_view noun) {
  return text(number, " ", noun, number == 1 ? "" : "s");
}

}  // namespace minimpi
