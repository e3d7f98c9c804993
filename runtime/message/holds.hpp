// Bounds the memory that a process spends on messages which came before their receives.
//
// Past the budget, the receiver holds back the senders that have most there, until it has received
// half of their share. A held sender keeps its messages in its outbox, so its sends do not
// complete.
//
// A program may rely on more buffering than that. So a held sender watches the job, and when no
// process is left that could relieve it, sends its part of one more budget anyway.
#pragma once

#include <map>
#include <vector>

#include "base/counts.hpp"
#include "segment/job.hpp"

namespace minimpi {

constexpr Count waiting_budget = 32 << 20;

/// The receiver's side.
class Holder {
 public:
  void add(ProcessIndex sender, Count bytes) {
    Share& share = share_of(sender);
    share.bytes += bytes;
    total_ += bytes;
    if (total_ > waiting_budget && share.held_at == 0) [[unlikely]] {
      consider_holding(sender);
    }
  }

  void remove(ProcessIndex sender, Count bytes) {
    Share& share = share_of(sender);
    share.bytes -= bytes;
    total_ -= bytes;
    if (2 * share.bytes < share.held_at) [[unlikely]] {
      release(job.home_number(sender));
    }
  }

  void release_all();

 private:
  struct Share {
    Count bytes = 0;
    /// What it was when the sender was held; 0 while the sender is free.
    Count held_at = 0;
  };

  Share& share_of(ProcessIndex sender) { return entry_for(shares_, sender); }
  void consider_holding(ProcessIndex sender);
  void release(int home);

  Count total_ = 0;
  /// By the sender's home.
  std::vector<Share> shares_;
};

/// The sender's side.
class Holds {
 public:
  /// Whether any receiver holds this process.
  static bool are_any() { return job.mailbox->holds_on_owner.load(std::memory_order_relaxed) != 0; }

  /// Whether a message that takes `bytes` at its receiver has to stay here for now.
  bool keeps(ProcessIndex receiver, Count bytes);

  /// While messages are kept, nobody may ring for them. So a sleep must end at this time.
  [[nodiscard]] Clock::time_point next_look() const { return next_look_; }

 private:
  void start_watching(Clock::time_point now);
  bool is_time_to_give_way();
  bool is_job_idle();

  /// What may still go to a receiver in spite of its hold.
  std::map<ProcessIndex, Count> allowances_;
  Clock::time_point kept_since_;
  Clock::time_point next_look_;
  /// Of each home, when the watch began.
  std::vector<std::uint32_t> vain_polls_;
  /// The sum of all sleepers' bells, if the job was idle at the last look.
  std::optional<std::uint64_t> bells_;
};

}  // namespace minimpi
