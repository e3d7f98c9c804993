#include "base/text.hpp"

#include <array>
#include <charconv>
#include <cstdint>

namespace minimpi {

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
  std::array<char, 2 * sizeof(address)> digits{};
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  out += "0x";
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr);
}

void append(std::string& out, long long number) {
  out += std::to_string(number);
}

void append(std::string& out, unsigned long long number) {
  out += std::to_string(number);
}

std::string counted(long long number, std::string_view noun) {
  return text(number, " ", noun, number == 1 ? "" : "s");
}

}  // namespace minimpi
