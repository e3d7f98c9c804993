// Under MPI_THREAD_MULTIPLE one lock guards the whole library, and is let go only to wait. At the
// other levels it is never taken.
#pragma once

#include <mutex>

namespace minimpi {

/// A callback of the program may call MPI again, so a thread can take it more than once.
class LibraryLock {
 public:
  static void take() {
    if (depth++ == 0) {
      mutex.lock();
    }
  }

  static void give_back() {
    if (--depth == 0) {
      mutex.unlock();
    }
  }

  [[nodiscard]] static bool is_held() { return depth > 0; }

  /// Lets other threads in while it lives.
  class Pause {
   public:
    Pause() {
      if (is_held()) {
        mutex.unlock();
      }
    }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause() {
      if (is_held()) {
        mutex.lock();
      }
    }
  };

 private:
  static inline std::mutex mutex;
  [[gnu::tls_model("initial-exec")]] static inline thread_local int depth = 0;
};

}  // namespace minimpi
