// A window: a piece of memory on each rank, which the others can reach.
//
// Every access is complete before the next other call begins, unless an arbiter delays it. So
// synchronization has nothing to deliver; it only keeps ranks apart, and orders memory.
#pragma once

#include <optional>
#include <vector>

#include "objects/comm.hpp"
#include "rma/lock.hpp"
#include "rma/regions.hpp"
#include "rma/remote.hpp"
#include "segment/policy.hpp"
#include "segment/shared_block.hpp"

namespace minimpi {

/// What a rank shares with the others besides its memory.
struct WindowControl {
  /// For MPI_Win_lock.
  SharedLock epoch_lock;
  /// Makes accumulates atomic, and guards the list of attached memory.
  SharedLock update_lock;
  /// The latest lock that this rank took and still holds, for the report of a deadlock.
  std::atomic<Site> lock_site;
  std::atomic<int> locked_rank;
};

/// One rank of the window, as this one sees it.
struct WindowMember {
  std::byte* base = nullptr;
  Count size = 0;
  Count unit = 1;
  Reach reach = Reach::direct;
  SharedLock::Hold hold = SharedLock::Hold::none;
  /// False under MPI_MODE_NOCHECK, where the program vouches that nobody competes.
  bool is_really_held = false;
  /// Whether it is in the group of MPI_Win_start, and the receive for its MPI_Win_post.
  bool is_started = false;
  Ref<Request> post = nullptr;
};

class Window : public Scope {
 public:
  static constexpr Kind kind = Kind::window;
  /// Stands for a rank in calls that concern them all.
  static constexpr int all_ranks = -1;

  /// Collective. `own` is this rank's memory, without a base if the window is to allocate it.
  Window(int its_flavor, const WindowMember& own, const Info* info, Comm& parent);

  [[nodiscard]] std::string describe() const { return describe_object(*this, kind); }
  WindowMember& checked_member(int rank, const char* parameter) {
    if (!comm->has_peer(rank)) [[unlikely]] {
      checked_rank(rank, comm->size(), parameter, "the window");
    }
    return members[rank];
  }
  [[nodiscard]] WindowControl& control(int rank) const {
    return reinterpret_cast<WindowControl*>(block_->data())[rank];
  }
  /// Only a dynamic window has these.
  [[nodiscard]] AttachedMemory& attached(int rank) const {
    return reinterpret_cast<AttachedMemory*>(&control(comm->size()))[rank];
  }
  /// Shared memory for what observers note about a rank, if the policy asks for any.
  [[nodiscard]] std::byte* notes(int rank) const {
    return notes_ + rank * policy.window_note_bytes;
  }

  int flavor;
  Hints hints;
  Ref<Comm> comm;
  std::vector<WindowMember> members;

  /// A fence begins an epoch only if an access follows it.
  enum class Fence : std::uint8_t { closed, offered, used };
  Fence fence = Fence::closed;
  int locks_held = 0;
  bool is_all_locked = false;
  /// The ranks of MPI_Win_start, and the receives for the MPI_Win_complete of each posted rank.
  std::optional<std::vector<int>> started;
  std::optional<std::vector<Ref<Request>>> posted;
  /// Whether it has read since it last synchronized, as a loop that waits for a value does.
  bool has_read = false;
  /// The same for puts. Only they need a fence at a flush: accumulates end with an atomic step.
  bool has_put = false;
  /// That of a put which failed after its call had returned. The next completion raises it.
  std::unique_ptr<Error> late_error;

 private:
  void share_memory(const WindowMember& own, const Info* info);
  void find_reach();
  void define_attributes();

  std::unique_ptr<SharedBlock> block_;
  std::byte* notes_ = nullptr;
  int classic_unit_ = 1;
};

}  // namespace minimpi
