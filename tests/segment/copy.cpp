// Copies of every sort of length and distance, against memmove.
#include "base/copy.hpp"

#include <doctest/doctest.h>

#include <numeric>
#include <vector>

TEST_CASE("a long copy is right at any distance, also if it overlaps") {
  constexpr int middle = 1 << 14;
  std::vector<std::uint16_t> numbers(2 * middle);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (const int bytes : {33, 2048, 2049, 4096, 4113, 9000}) {
    for (const int pages : {-3, -1, 0, 1, 3}) {
      for (const int lead : {-1, 0, 1, 16, 31, 32}) {
        std::vector<std::uint16_t> copied = numbers;
        std::vector<std::uint16_t> expected = numbers;
        const auto at = [](auto& all, int offset) {
          return reinterpret_cast<std::byte*>(&all[middle]) + offset;
        };
        minimpi::copy_bytes(at(copied, pages * 4096 + lead), at(copied, 0), bytes);
        std::memmove(at(expected, pages * 4096 + lead), at(expected, 0), bytes);
        CHECK(copied == expected);
      }
    }
  }
}
