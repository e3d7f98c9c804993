#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "reduce/kernels.hpp"

TEST_CASE("a drain copies every length to every alignment, and writes nothing outside its ranges") {
  using namespace minimpi;
  std::mt19937 random(1);  // NOLINT(*-msc32-c, *-msc51-cpp): a failure must repeat
  std::vector<std::byte> source(512);
  std::ranges::generate(source, [&] { return static_cast<std::byte>(1 + random() % 254); });
  const std::vector<std::byte> blank(source.size(), std::byte{255});
  for (const SimdTarget& target : simd_targets()) {
    int wrong = 0;
    for (int bytes = 0; target.is_supported && bytes <= 330; ++bytes) {
      for (int to_offset = 0; to_offset < 64; ++to_offset) {
        const auto from_offset = static_cast<int>(random() % 64);
        std::vector<std::byte> from = source;
        std::vector<std::byte> to = blank;
        std::vector<std::byte> expected = blank;
        std::copy_n(&source[from_offset], bytes, &expected[to_offset]);
        target.drain(&to[to_offset], &from[from_offset], bytes);
        std::copy_n(&source[from_offset], bytes, &from[from_offset]);
        wrong += static_cast<int>(to != expected || from != source);
      }
    }
    INFO(target.name);
    CHECK(wrong == 0);
  }
}
