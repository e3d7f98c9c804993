#include "tools/shared/ranges.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

using namespace minimpi;

TEST_CASE("a range map keeps what an array with a set for each byte would") {
  constexpr std::uintptr_t bytes = 40;
  std::mt19937 random(1);  // NOLINT(*-msc*): the test must repeat
  RangeMap<std::set<int>> map;
  std::array<std::set<int>, bytes> model;
  const auto draw_range = [&] {
    const std::uintptr_t start = random() % bytes;
    return AddressRange{start, start + 1 + random() % (bytes - start)};
  };
  for (int step = 0; step < 2000; ++step) {
    const int value = static_cast<int>(random() % 3);
    const auto change = [value, adds = random() % 2 == 0](std::set<int>& values) {
      values.erase(value);
      if (adds) {
        values.insert(value);
      }
    };
    const AddressRange changed = draw_range();
    map.update(changed, change);
    std::for_each(model.begin() + changed.start, model.begin() + changed.end, change);

    const AddressRange asked = draw_range();
    std::array<std::set<int>, bytes> seen;
    map.for_each(asked, [&](AddressRange part, int found) {
      for (std::uintptr_t at = part.start; at < part.end; ++at) {
        seen[at].insert(found);
      }
    });
    std::array<std::set<int>, bytes> expected;
    std::copy(model.begin() + asked.start, model.begin() + asked.end,
              expected.begin() + asked.start);
    REQUIRE((seen == expected));
  }
}
