// Hands out stretches of the segment's file, and takes them back for reuse.
#pragma once

#include <array>
#include <cstdint>

#include "base/counts.hpp"

namespace minimpi {

/// An offset in the segment's file; never 0.
using SharedPlace = std::uint64_t;

/// The bookkeeping, which lies in the segment's header. Callers hold a lock.
struct FreeSpace {
  struct Stretch {
    std::uint64_t start;
    std::uint64_t end;
  };

  /// Takes the first free stretch that is long enough, or else adds to the end.
  std::uint64_t take(std::uint64_t bytes);
  void give_back(std::uint64_t start, std::uint64_t bytes);

  /// All from here on is free.
  std::uint64_t end;
  std::size_t count;
  /// The free stretches before `end`, in order. No two touch. One that finds no room here is not
  /// used again, which wastes offsets but no memory.
  std::array<Stretch, 16384> stretches;
};

/// Whole pages of zeros in the file `descriptor`. Throws MPI_ERR_NO_MEM with the limit that it met.
SharedPlace allocate_shared(int descriptor, FreeSpace& space, Count bytes);
/// Returns the pages to the system.
void release_shared(int descriptor, FreeSpace& space, SharedPlace place, Count bytes);

/// Fails past `ulimit -f`, where the system would send a signal.
void resize_shared(int descriptor, std::uint64_t bytes);

}  // namespace minimpi
