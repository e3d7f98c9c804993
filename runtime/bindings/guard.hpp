// The edge between C and the library. Every entry point runs its operation inside guard(), which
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

/// MPI runs, on one thread, with no observer: a call has nothing to do but its operation.
inline std::atomic<bool> is_plain = false;

/// What the other calls do on their way in and out.
class Passage {
 public:
  Passage() = default;
  Passage(const Passage&) = delete;
  Passage& operator=(const Passage&) = delete;
  ~Passage() {
    if (is_locked_ || is_watched_) [[unlikely]] {
      leave(is_locked_, is_watched_, code);
    }
  }

  void enter(Period period) {
    is_locked_ = lock_if_needed(period);
    is_watched_ = announce();
    check(period);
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

template <Period When, class Operation>
int guard(Operation operation) {
  Passage passage;
  try {
    if (!is_plain.load(std::memory_order_relaxed) || When == Period::tool) [[unlikely]] {
      passage.enter(When);
    }
    operation();
  } catch (...) {
    passage.code = handle_failure(When);
  }
  return passage.code;
}

}  // namespace minimpi
