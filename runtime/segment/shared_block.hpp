// Memory that some of the job's processes share for a while: a communicator's board, or a window.
//
// A block is a new stretch at the end of the segment's file. Offsets are never used twice, so a
// block starts as zeros; its pages are given back when the last user leaves.
#pragma once

#include <atomic>
#include <boost/interprocess/mapped_region.hpp>
#include <cstddef>
#include <cstdint>

#include "base/counts.hpp"

namespace minimpi {

class SharedBlock {
 public:
  /// Where a block lies in the file; never 0.
  using Place = std::uint64_t;

  /// One process reserves a block, and tells the others its place.
  static Place reserve(Count bytes);

  /// Each of `users` processes maps it once.
  SharedBlock(Place place, Count bytes, int users);
  SharedBlock(const SharedBlock&) = delete;
  SharedBlock& operator=(const SharedBlock&) = delete;
  ~SharedBlock();

  /// Maps, for good, the block that the first process to ask for it reserves and notes in `place`.
  static std::byte* of_whole_job(std::atomic<Place>& place, Count bytes);

  /// Aligned to a page.
  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(region_.get_address()); }

 private:
  Place place_;
  int users_;
  boost::interprocess::mapped_region region_;
};

}  // namespace minimpi
