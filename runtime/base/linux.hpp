// The few Linux calls that waiting and large messages rest on.
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace minimpi {

using Clock = std::chrono::steady_clock;
using Futex = std::atomic<std::uint32_t>;

/// In nanoseconds. If a tool sets this, the program's own clock reads it instead of the Clock.
inline std::int64_t (*pretended_time)() = nullptr;

/// Sleeps while `word` holds `value`. May return early, as for a signal; false only when the time
/// ran out.
bool futex_wait(const Futex& word, std::uint32_t value,
                std::optional<Clock::duration> limit = std::nullopt);
void futex_wake_all(const Futex& word);

/// The cores that this process can keep busy: its affinity mask, cut down by any cgroup quota.
int usable_cores();

bool is_under_valgrind();
/// Tells Valgrind, if it is there, that these bytes are initialised.
void mark_defined(const void* address, std::size_t bytes);

/// " (ulimit -v is 262144 KiB)" and the like, or nothing if memory has no such limit.
std::string describe_memory_limit();

/// Cross-memory attach: one copy between two processes. False where the system denies it.
bool read_process(pid_t process, const void* theirs, void* ours, std::size_t bytes);
bool write_process(pid_t process, void* theirs, const void* ours, std::size_t bytes);

/// Has glibc's malloc keep a few MiB of freed memory, where it would return that to the system
/// after each step of a solver, and fault it in again. Settings of the program's own stay in force.
void keep_freed_memory();

/// Orders all earlier stores before all later loads.
inline void full_fence() {
#ifdef __SANITIZE_THREAD__  // It has no fences.
  static std::atomic<int> word;
  ++word;
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

/// Orders all earlier loads before all later loads and stores.
inline void load_fence() {
#ifndef __SANITIZE_THREAD__
  std::atomic_thread_fence(std::memory_order_acquire);
#endif
}

/// Tells the core that this is a spin loop.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// For system calls inside malloc, free and fork, in which a thread must not be cancelled.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier_); }
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;
  ~Uncancellable() { pthread_setcancelstate(earlier_, nullptr); }

 private:
  int earlier_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace minimpi
