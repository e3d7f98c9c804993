// Memory that some of the job's processes share for a while: a communicator's board, or a window.
//
// A block starts as zeros. Each process that maps it counts as a user, and the last one to leave
// gives it back to the allocator. So nobody may leave before all have come; see share_block().
#pragma once

#include <atomic>
#include <boost/interprocess/mapped_region.hpp>
#include <boost/intrusive/list_hook.hpp>
#include <cstddef>

#include "segment/allocator.hpp"

namespace minimpi {

/// A sum over the whole job, and how high it may go.
struct Budget {
  std::atomic<Count>* used = nullptr;
  Count limit = 0;
};

class SharedBlock : public boost::intrusive::list_base_hook<
                        boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  /// Maps the block at `place`, or a new one for place 0. While it exists, it counts against
  /// `budget`, if one is given. Throws MPI_ERR_NO_MEM.
  SharedBlock(SharedPlace place, Count bytes, Budget budget = {});
  SharedBlock(const SharedBlock&) = delete;
  SharedBlock& operator=(const SharedBlock&) = delete;
  ~SharedBlock() { leave(); }

  /// Maps, for good, the block that the first process to ask for it makes and notes in `place`.
  static std::byte* of_whole_job(std::atomic<SharedPlace>& place, Count bytes);

  /// For a process that is ending: leaves the blocks that its program never freed.
  static void leave_all();

  [[nodiscard]] SharedPlace place() const { return place_; }
  /// Aligned to a page.
  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(region_.get_address()); }

 private:
  [[nodiscard]] std::atomic<int>& users() const;
  void leave();
  void release() const;

  SharedPlace place_;
  /// With the count of users, which follows the data.
  Count whole_bytes_;
  Budget budget_;
  boost::interprocess::mapped_region region_;
};

}  // namespace minimpi
