// The word on which a process sleeps: a state in the low two bits, and a count of rings above.
//
// A waiter turns it from awake to drowsy, looks for work once more, turns it to asleep, and sleeps.
// Whoever gives a process work rings its bell afterwards. So a bell that says asleep proves that
// its process has nothing to do, and if all say so at one moment, the job is deadlocked.
#pragma once

#include <cstdint>

#include "base/linux.hpp"

namespace minimpi {

enum class BellState : std::uint8_t { awake, drowsy, asleep };

constexpr std::uint32_t bell_state_mask = 3;

constexpr BellState state_of(std::uint32_t bell) {
  return static_cast<BellState>(bell & bell_state_mask);
}

constexpr std::uint32_t with_state(std::uint32_t bell, BellState state) {
  return (bell & ~bell_state_mask) | static_cast<std::uint32_t>(state);
}

/// The work must have been published by a seq_cst operation, or before a seq_cst fence: that pairs
/// with the waiter's turn to drowsy, so that one of the two sees the other.
inline void ring(Futex& bell) {
  std::uint32_t seen = bell.load();
  while (state_of(seen) != BellState::awake) [[unlikely]] {
    if (bell.compare_exchange_weak(seen, (seen | bell_state_mask) + 1)) {
      if (state_of(seen) == BellState::asleep) {
        futex_wake_all(bell);
      }
      return;
    }
  }
}

}  // namespace minimpi
