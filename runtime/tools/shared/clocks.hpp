// Happens-before: what a process can be sure has already happened in the others.
//
// A *strand* is a line of events in order: a process, or one of its OpenMP threads. It counts its
// *moments*, and keeps a vector clock with the latest moment of each other strand that it has heard
// of. Whatever orders two strands carries a clock: one *releases* into it, and the other *acquires*
// it. Messages do so by themselves, once order_by_messages() is attached.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "message/observer.hpp"

namespace minimpi {

struct Moment {
  std::uint32_t strand;
  std::uint32_t tick;

  bool operator==(const Moment&) const = default;
  static auto fields(auto& self) { return std::tie(self.strand, self.tick); }
};

struct VectorClock {
  /// A clock with a moment of this strand knows everything. It stands for one that found no room.
  static constexpr std::uint32_t every_strand = UINT32_MAX;
  /// Those from here to that one are private: whoever acquires their moments never releases them.
  static constexpr std::uint32_t first_private_strand = 1U << 30;

  static bool is_public(Moment moment) {
    return moment.strand < first_private_strand || moment.strand == every_strand;
  }
  [[nodiscard]] bool knows(Moment moment) const;
  void merge(std::span<const Moment> others);
  static auto fields(auto& self) { return std::tie(self.moments); }

  /// In order of strand.
  std::vector<Moment> moments;
};

/// A moment, and all that came before it. It is cheap to copy.
struct Instant {
  Moment moment;
  std::shared_ptr<const VectorClock> past;

  bool operator==(const Instant&) const = default;
  /// Every instant follows its own moment.
  [[nodiscard]] bool follows(Moment other) const {
    return other.strand == moment.strand ? other.tick <= moment.tick : past->knows(other);
  }
};

/// Guards all that is declared here, as threads that are outside MPI use it too.
inline std::recursive_mutex clock_mutex;

/// Messages carry clocks only once this is set, here or in a process that this one has heard from.
inline std::atomic<bool> keeps_order = false;

// These are about the calling thread's strand.
Instant now();
/// Begins a new moment, which no earlier instant follows.
Moment tick();
void release_into(VectorClock& clock);
void acquire(std::span<const Moment> clock);
/// Acquires what the library's own messages have brought. Each call does so when it returns.
void acquire_heard();

/// All threads share the process's strand, as nothing is known of their order, but for one between
/// these two. They nest.
void enter_own_strand();
void leave_own_strand();
/// The same for work that another thread might have done instead. Its strand begins where the
/// thread's stands.
void enter_side_strand();
void leave_side_strand();
/// From now on, all threads share it again.
void join_strands();

Observer& order_by_messages();

}  // namespace minimpi
