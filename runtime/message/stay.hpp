// The belt is faster than attach, but needs the sender, who may compute after MPI_Isend. So a
// process that waits for long data says that it will *stay*. A receiver that waits too may then
// book it, and it leaves MPI only when all that was booked has left. It takes no booking that is
// longer than its own longest buffer, so that a wait for short messages stays short.
#pragma once

#include "message/send.hpp"

namespace minimpi {

class Stay {
 public:
  /// Runs `wait`, and then serves what was booked meanwhile. `find_longest` gives the longest
  /// buffer that it waits for.
  [[gnu::always_inline]] static void during(const auto& find_longest, const auto& wait) {
    Stay stay;
    if (Send::offered_count > 0) [[unlikely]] {
      stay.open(find_longest());
    }
    try {
      wait();
    } catch (const ScopedError&) {
      stay.end();
      throw;
    }
    stay.end();
  }

  Stay(const Stay&) = delete;
  Stay& operator=(const Stay&) = delete;

 private:
  Stay() = default;
  /// After an error that is no request's, what was booked is left for later calls.
  ~Stay() {
    if (is_open_) [[unlikely]] {
      close();
    }
  }

  void end() {
    if (is_open_) [[unlikely]] {
      close();
      serve_bookings();
    }
  }

  void open(Count longest);
  void close();
  static void serve_bookings();

  bool is_open_ = false;
};

/// If true, the caller must send an ask that says so, and wait for its data.
bool try_to_book(ProcessIndex sender, Count bytes);

}  // namespace minimpi
