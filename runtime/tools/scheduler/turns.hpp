// One process runs at a time: the one that has the *turn*. It keeps the turn until it has to wait,
// and then passes it to a process that is awake. When none is, the job is *still*, and the process
// with the most urgent *bid* is granted one decision. Since only the holder of the turn rings
// bells, those decisions settle the whole run.
#pragma once

#include <optional>

#include "segment/job.hpp"

namespace minimpi {

/// SplitMix64. The library's distributions differ between its releases, and a seed must not.
std::uint64_t scramble(std::uint64_t value);

struct Bid {
  /// The lowest is granted first.
  std::int64_t key;
  /// From this count of grants on, it comes first whatever its key.
  std::uint64_t due_at = UINT64_MAX;
  /// Whether it is of a loop that has been round many times.
  bool is_spin = false;
};

/// What the schedulers of all processes share.
struct Schedule {
  struct Seat {
    /// Changes whenever the turn may have become this process's.
    Futex nudges;
    /// Once its process has stopped using MPI: the first index of that one's world, plus 1. A later
    /// process in the same home has another.
    std::atomic<int> ended_world;
    /// Of those that are awake, the highest runs first.
    std::uint32_t priority;
    bool has_bid;
    bool is_granted;
    /// Whether it wants to be woken after each shared action.
    bool awaits_order;
    Bid bid;
  };

  /// The number of the process's home, plus 1; or else `undrawn` or `nobody`.
  std::atomic<int> turn;
  std::uint64_t draws;
  std::uint64_t grants;
  /// How many choices wait for a later outcome.
  int deferred;
  /// For each Sharer.
  std::array<std::atomic<SharedPlace>, 4> places;
  std::array<Seat, max_processes> seats;
  /// In a simulation: the latest time at which a process did more than poll.
  std::int64_t worked_until;
};

Schedule& schedule();
int own_home();

inline Schedule::Seat& own_seat() {
  return schedule().seats[own_home()];
}

enum class Sharer : std::uint8_t { order, races, script, unlocks };

/// Zeros at first, and the same memory in every process.
std::byte* shared_bytes(Sharer sharer, Count bytes);

template <class State>
State& shared_state(Sharer sharer) {
  return *reinterpret_cast<State*>(shared_bytes(sharer, sizeof(State)));
}

void join_turns(int first_home);
void leave_turns();
/// Publishes the bid, and lets another process run, unless this one is the best to.
void pass_turn(std::optional<Bid> bid);
void wait_for_turn();

/// So that each looks at its bid again.
void wake_all(bool (*is_concerned)(const Schedule::Seat& seat));

}  // namespace minimpi
