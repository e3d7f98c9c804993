// The allocator against a model that has one flag for each page.
#include "segment/allocator.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <vector>

TEST_CASE("the allocator takes the first free pages that suffice") {
  for (const unsigned seed : {1, 2, 3, 4}) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto space = std::make_unique<minimpi::FreeSpace>();
    std::vector<char> is_used(4000);
    std::vector<minimpi::FreeSpace::Stretch> taken;
    for (int step = 0; step < 3000 || !taken.empty(); ++step) {
      if (step < 3000 && random() % 60 >= taken.size()) {
        const auto pages = static_cast<int>(1 + random() % 20);
        const std::uint64_t start = space->take(pages);
        const auto expected = std::search_n(is_used.begin(), is_used.end(), pages, 0);
        REQUIRE(start == expected - is_used.begin());
        std::fill_n(expected, pages, 1);
        taken.push_back({start, start + pages});
      } else {
        std::swap(taken[random() % taken.size()], taken.back());
        const auto [start, end] = taken.back();
        taken.pop_back();
        space->give_back(start, end - start);
        std::fill(&is_used[start], &is_used[end], 0);
      }
    }
    CHECK(space->end == 0);
    CHECK(space->count == 0);
  }
}

TEST_CASE("more holes than the list has room for lose no page that is in use") {
  const auto space = std::make_unique<minimpi::FreeSpace>();
  const std::uint64_t pages = 2 * space->stretches.size() + 100;
  space->take(pages);
  for (std::uint64_t page = 0; page < pages; page += 2) {
    space->give_back(page, 1);
  }
  for (int taken = 0; taken < 100; ++taken) {
    CHECK(space->take(1) == 2 * taken);
  }
  CHECK(space->take(2) == pages);
}
