// Copies of every sort of length and distance, against memmove.
#include "base/copy.hpp"

#include <doctest/doctest.h>

#include <unistd.h>

#include <numeric>
#include <vector>

#include "base/linux.hpp"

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

TEST_CASE("attach copies all, also by its detour") {
  constexpr int bytes = 150001;
  constexpr int far = 40 * 4096;
  for (const int lead : {0, 1, 16, 32}) {
    for (const bool is_write : {false, true}) {
      std::vector<std::uint32_t> copied(far);
      std::iota(copied.begin(), copied.end(), 0);
      std::vector<std::uint32_t> expected = copied;
      std::memcpy(minimpi::displaced(expected.data(), far + lead), expected.data(), bytes);
      void* const to = minimpi::displaced(copied.data(), far + lead);
      const bool is_allowed = is_write ? minimpi::write_process(getpid(), to, copied.data(), bytes)
                                       : minimpi::read_process(getpid(), copied.data(), to, bytes);
      CHECK((is_allowed ? copied == expected : errno == EPERM || errno == ENOSYS));
    }
  }
}
