// Finds races on the memory of windows.
//
// An *access* lasts from the instant at which it begins to the moment at which it is complete. Two
// accesses to a byte race if they conflict, and neither began after the other was complete. Each
// process judges its own memory. It hears of an access once that is complete, in any order.
//
// Callers hold clock_mutex.
#pragma once

#include "rma/window.hpp"
#include "tools/checker/finding.hpp"
#include "tools/shared/clocks.hpp"
#include "tools/shared/ranges.hpp"

namespace minimpi {

struct TimedAccess {
  /// Without a function for a load or store of the program.
  CallMark call;
  bool is_write;
  Instant begin;
  Moment end{};
  /// For an accumulate, the handle and size of its predefined type.
  int atomic_type = 0;
  int atomic_bytes = 0;
  /// Counts from the base of the target's part of the window.
  AddressRange range{};

  bool operator==(const TimedAccess&) const = default;
};

/// A target that fetches from its own memory after an accumulate knows that this has landed, even
/// before it is complete. Only such a fetch acquires this moment.
inline Moment landing_of(const TimedAccess& accumulate) {
  const Moment& begin = accumulate.begin.moment;
  return {VectorClock::first_private_strand + begin.strand, begin.tick};
}

/// Some memory of a window that this process can reach with loads and stores.
struct WindowMemory {
  Window* window;
  int rank;
  AddressRange range;

  bool operator==(const WindowMemory&) const = default;
};

void expose(const WindowMemory& exposed);
void conceal(const WindowMemory& exposed);
/// What arrives later for the window with this context is dropped.
void forget_window(Context window);
/// The first that holds this address, or null.
const WindowMemory* exposed_at(std::uintptr_t address);

/// For a complete access to this process's address space, whether that is in a window or not.
void note_local_access(const TimedAccess& access, AddressRange range);

/// Has a rank of the window judge these, which are now complete. With `is_until_wait`, the writes
/// among them last until that rank's MPI_Win_wait.
void deliver(const Window& window, int rank, std::span<const TimedAccess> accesses,
             bool is_until_wait);
/// Delivers the loads and stores to other ranks' memory. Only for a thread that is in MPI.
void deliver_local_accesses();
void take_delivery(const std::string& remark);
/// For MPI_Win_wait.
void end_awaited_accesses(const Window& window);

}  // namespace minimpi
