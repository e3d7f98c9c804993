#include "base/text.hpp"

#include <array>
#include <charconv>
#include <cstdint>

namespace minimpi {

void append(std::string& out, const void* address) {
  std::array<char, 2 * sizeof(address)> digits{};
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  out += "0x";
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr);
}

}  // namespace minimpi
