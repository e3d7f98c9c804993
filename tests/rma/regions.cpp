// The regions of a dynamic window against a model that notes each byte's region.
#include "rma/regions.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <span>
#include <vector>

TEST_CASE("attached regions hold their own bytes, and no others") {
  constexpr int unattached = -1;
  std::mt19937 random(1);
  const auto memory = std::make_unique<minimpi::AttachedMemory>();
  std::vector<int> start_of(2020, unattached);
  for (int step = 0; step < 6000; ++step) {
    const auto address = static_cast<int>(random() % 2000);
    const auto bytes = static_cast<int>(1 + random() % 12);
    const std::span asked(&start_of[address], bytes);
    const int start = asked.front();
    REQUIRE(memory->holds(address, bytes) ==
            (start != unattached && std::ranges::count(asked, start) == bytes));
    if (std::ranges::count(asked, unattached) == bytes) {
      CHECK_THROWS(memory->detach(address));
      memory->attach(address, bytes);
      std::ranges::fill(asked, address);
      continue;
    }
    CHECK_THROWS(memory->attach(address, bytes));
    if (start != unattached && step % 3 == 0) {
      memory->detach(start);
      std::ranges::replace(start_of, start, unattached);
    }
  }
}

TEST_CASE("the limit counts only the regions that are attached now") {
  constexpr int capacity = minimpi::AttachedMemory::capacity;
  const auto memory = std::make_unique<minimpi::AttachedMemory>();
  for (int address = capacity; address > 0; --address) {
    memory->attach(address, 1);
  }
  CHECK_THROWS_WITH(memory->attach(0, 1), doctest::Contains("limit of 65536"));
  memory->detach(7);
  memory->attach(0, 1);
  CHECK(memory->holds(0, 1));
  CHECK_FALSE(memory->holds(7, 1));
}
