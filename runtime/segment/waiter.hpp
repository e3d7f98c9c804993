// How a process passes the time until it has work: it spins, then yields, then sleeps.
//
// Spinning is fastest, but only while each rank has a core. Yielding is next, but only while the
// job has its cores to itself: a stranger keeps a yielded core for a whole time slice. Sleeping
// costs tens of microseconds to wake from, and nothing else.
#pragma once

#include <cstdint>
#include <optional>

#include "base/linux.hpp"
#include "base/threads.hpp"
#include "segment/job.hpp"
#include "segment/policy.hpp"

namespace minimpi {

/// Whether the job has more processes than cores.
inline bool is_crowded() {
  return job.header->live_processes.load(std::memory_order_relaxed) > job.header->settings.cores;
}

/// How often this process has given up its core, for the tool interface.
inline std::uint64_t yield_count = 0;
inline std::uint64_t sleep_count = 0;

/// Above 0 while another of the job's processes has lately waited on this one's core. Spinning
/// would only keep that from running. Linux does that to ranks when strangers use the other cores.
inline int waits_without_spinning = 0;

class Waiter {
 public:
  Waiter() { restart(); }

  /// For when there was work, so that more is likely soon.
  void restart() {
    const bool would_spin_in_vain = is_crowded() || LibraryLock::is_held() ||
                                    !policy.runs_beside_others || waits_without_spinning > 0;
    spins_left_ = would_spin_in_vain ? 0 : spins;
    yields_until_ = {};
  }

  /// Lets a moment pass. False when it is time to sleep instead.
  bool pause() { return spin() || yield(); }

  /// The same, but false as soon as it is time to give up the core.
  bool spin() {
    if (spins_left_ == 0) {
      return false;
    }
    --spins_left_;
    relax();
    return true;
  }

 private:
  /// About 10 us: longer than most answers take, and little to lose if the peer needs this core.
  static constexpr int spins = 512;

  bool yield();

  int spins_left_ = 0;
  int yields_left_ = 0;
  Clock::time_point yields_until_;
};

/// One sleep on this process's bell, by the steps in bell.hpp.
class Sleep {
 public:
  /// Turns drowsy. The caller then looks for work once more.
  Sleep();
  Sleep(const Sleep&) = delete;
  Sleep& operator=(const Sleep&) = delete;
  ~Sleep();

  /// True once the bell was rung; false if the time ran out first.
  bool until_rung(std::optional<Clock::duration> limit);

  /// What the bell holds for as long as this sleep lasts.
  [[nodiscard]] std::uint32_t bell() const { return asleep_; }

 private:
  std::uint32_t asleep_;
};

enum class PollPace : std::uint8_t { unknown, working, idle };

/// For a test or probe that found nothing. Every few calls, it says whether the program does
/// anything but poll.
PollPace note_vain_poll();

/// Gives the core away once. False, without doing so, while that is known to be slow.
bool yield_core();

}  // namespace minimpi
