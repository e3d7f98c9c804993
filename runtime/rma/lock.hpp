// A lock in shared memory, with one exclusive holder or any number of shared ones.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "message/progress.hpp"

namespace minimpi {

/// All zero when free. Its users are the ranks of one group.
class alignas(line_pair) SharedLock {
 public:
  enum class Hold : std::uint8_t { none, shared, exclusive };

  bool try_take(Hold hold, const Group& users) {
    std::uint32_t seen = hold == Hold::shared ? holders_.load() : 0;
    while (seen < exclusive) {
      const std::uint32_t wanted = hold == Hold::shared ? seen + 1 : exclusive + users.rank();
      if (holders_.compare_exchange_strong(seen, wanted)) {
        return true;
      }
      if (hold == Hold::exclusive) {
        break;
      }
    }
    return false;
  }

  [[nodiscard]] bool is_free_for(Hold hold) const {
    return holders_.load() < (hold == Hold::shared ? exclusive : 1);
  }
  /// Returns once try_take() would have succeeded.
  void wait_for(Hold hold, const Explanation& explain);

  void give_back(Hold hold, const Group& users) {
    const std::uint32_t part = hold == Hold::shared ? 1 : exclusive + users.rank();
    if (holders_.fetch_sub(part) == part && is_wanted()) [[unlikely]] {
      wake(users);
    }
  }

  [[nodiscard]] bool is_wanted() const { return waiters_.load() > 0; }
  [[nodiscard]] std::optional<int> exclusive_holder() const;

 private:
  static constexpr std::uint32_t exclusive = 1U << 31;

  static void wake(const Group& users);

  /// The number of shared holders, or `exclusive` plus the holder's rank.
  std::atomic<std::uint32_t> holders_;
  std::atomic<std::uint32_t> waiters_;
};

/// Holds a lock exclusively for a step of the library's own.
class BriefHold {
 public:
  BriefHold(SharedLock& lock, const Group& users) : lock_(lock), users_(users) {
    if (!lock.try_take(SharedLock::Hold::exclusive, users)) [[unlikely]] {
      take_slowly();
    }
  }
  BriefHold(const BriefHold&) = delete;
  BriefHold& operator=(const BriefHold&) = delete;
  ~BriefHold() { lock_.give_back(SharedLock::Hold::exclusive, users_); }

 private:
  void take_slowly();

  SharedLock& lock_;
  const Group& users_;
};

}  // namespace minimpi
