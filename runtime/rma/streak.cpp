#include "rma/streak.hpp"

#include <climits>
#include <map>
#include <mutex>
#include <thread>

#include "base/call.hpp"
#include "base/copy.hpp"

namespace minimpi {
namespace {

/// Copying this once more takes a fraction of a system call.
constexpr Count longest_in_streak = 1024;
constexpr std::size_t most_collected_bytes = 64 << 10;
/// No page is shorter, so this much can be read if its first byte can.
constexpr Count read_ahead_unit = 4096;

struct CollectedPuts {
  std::vector<iovec> runs;
  std::vector<std::byte> data;
};

/// Knows whether this thread holds it, for a signal's handler that calls MPI_Abort.
class OwnedMutex {
 public:
  void lock() {
    mutex_.lock();
    holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  }
  void unlock() {
    holder_.store({}, std::memory_order_relaxed);
    mutex_.unlock();
  }
  [[nodiscard]] bool is_ours() const { return holder_.load() == std::this_thread::get_id(); }

 private:
  std::mutex mutex_;
  std::atomic<std::thread::id> holder_;
};

struct Streak {
  /// Whatever the level of thread support, other threads may make some calls, and so end it.
  OwnedMutex mutex;
  FunctionId function = FunctionId::none;
  Window* window = nullptr;
  std::map<ProcessIndex, CollectedPuts> puts;
  /// Where the latest get ended. If it has read ahead, `page` holds what follows.
  ProcessIndex source{};
  std::uintptr_t got_until = 0;
  bool has_read_ahead = false;
  std::array<std::byte, read_ahead_unit> page;
};

/// Never destroyed, as the program may use MPI while it exits.
std::atomic<Streak*> made_streak = nullptr;

void land_puts(Streak& streak) {
  for (auto& [process, puts] : streak.puts) {
    try {
      move_attached(process, true, puts.runs, puts.data.data(), std::ssize(puts.data));
    } catch (const Error& error) {
      streak.window->late_error = std::make_unique<Error>(error);
    }
  }
  streak.puts.clear();
}

/// Null, with nothing locked, unless the access continues a streak. It may begin one instead.
Streak* join_streak(const RemoteBuffer& there, const Buffer& here, Window& window,
                    std::unique_lock<OwnedMutex>& lock) {
  const bool is_fit = there.reach == Reach::attached && here.bytes() <= longest_in_streak &&
                      there.buffer.dense() != nullptr && here.dense() != nullptr;
  if (made_streak == nullptr) {
    if (!is_fit) {
      return nullptr;
    }
    made_streak = new Streak;
  }
  Streak& streak = *made_streak;
  lock = std::unique_lock(streak.mutex);
  if (streak.function != FunctionId::none && streak.window == &window && is_fit) {
    return &streak;
  }
  land_puts(streak);
  streak.window = &window;
  streak.got_until = 0;
  if (is_fit && is_plain.load(std::memory_order_relaxed)) {
    is_plain.store(false, std::memory_order_relaxed);
    streak.function = Call::current().function();
  }
  lock.unlock();
  return nullptr;
}

}  // namespace

bool try_to_put_in_streak(const Buffer& from, const RemoteBuffer& to, Window& window) {
  std::unique_lock<OwnedMutex> lock;
  Streak* const streak = join_streak(to, from, window, lock);
  if (streak == nullptr) {
    return false;
  }
  auto& [runs, data] = streak->puts[to.process];
  if (runs.empty() ||
      displaced(runs.back().iov_base, Count(runs.back().iov_len)) != to.buffer.dense()) {
    runs.push_back({to.buffer.dense(), 0});
  }
  runs.back().iov_len += from.bytes();
  data.insert(data.end(), from.dense(), from.dense() + from.bytes());
  if (runs.size() == IOV_MAX || data.size() >= most_collected_bytes) {
    land_puts(*streak);
  }
  return true;
}

bool try_to_get_in_streak(const RemoteBuffer& from, const Buffer& to, Window& window) {
  std::unique_lock<OwnedMutex> lock;
  Streak* const streak = join_streak(from, to, window, lock);
  if (streak == nullptr) {
    return false;
  }
  const Count bytes = from.buffer.bytes();
  const std::uintptr_t start = handle_number(from.buffer.dense());
  const std::uintptr_t earlier = std::exchange(streak->got_until, start + bytes);
  // A get that comes back to a byte must read it afresh, as the program may wait for a change.
  const bool moves_up = std::exchange(streak->source, from.process) == from.process &&
                        earlier <= start && bytes > 0 &&
                        (earlier - 1) / read_ahead_unit == (start + bytes - 1) / read_ahead_unit;
  const Count offset = Count(start % read_ahead_unit);
  if (moves_up && !streak->has_read_ahead) {
    const iovec rest{from.buffer.dense(), static_cast<std::size_t>(read_ahead_unit - offset)};
    move_attached(from.process, false, {&rest, 1}, &streak->page[offset], read_ahead_unit - offset);
  }
  streak->has_read_ahead = moves_up;
  if (moves_up) {
    copy_bytes(to.dense(), &streak->page[offset], bytes);
  }
  return moves_up;
}

void end_streak_if_broken() {
  Streak* const streak = made_streak;
  if (streak == nullptr || streak->mutex.is_ours()) {
    return;
  }
  const std::lock_guard lock(streak->mutex);
  if (streak->function != FunctionId::none && streak->function != Call::current().function()) {
    streak->function = FunctionId::none;
    land_puts(*streak);
    is_plain.store(true, std::memory_order_release);
  }
}

}  // namespace minimpi
