// The edge between C and the library. Every entry point runs its operation under a Guard, and
// turns what the operation throws into a call of the error handler and an error code.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/call.hpp"

namespace minimpi {

/// When a function may be called.
enum class Period : std::uint8_t {
  running,
  anytime,
  /// Anytime, and with no error handler.
  tool,
};

/// What a call does on its way in and out, unless it is plain.
class Guard {
 public:
  Guard() = default;
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() {
    if (is_locked_ || is_watched_) [[unlikely]] {
      leave(is_locked_, is_watched_, code);
    }
  }

  [[gnu::always_inline]] void enter(Period period) {
    if (!is_plain.load(std::memory_order_relaxed) || period == Period::tool) [[unlikely]] {
      is_locked_ = lock_if_needed(period);
      is_watched_ = announce();
      check(period);
    }
  }

  int code = MPI_SUCCESS;

 private:
  static bool lock_if_needed(Period period);
  static bool announce();
  static void check(Period period);
  static void leave(bool is_locked, bool is_watched, int result);

  bool is_locked_ = false;
  bool is_watched_ = false;
};

/// Deals with the exception in flight, and returns its code. One of the program's own flies on.
[[gnu::cold]] int handle_failure(Period period);

}  // namespace minimpi
