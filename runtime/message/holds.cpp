#include "message/holds.hpp"

#include <algorithm>

#include "message/packet.hpp"
#include "segment/bell.hpp"
#include "segment/policy.hpp"

namespace minimpi {
namespace {

using namespace std::chrono_literals;

/// A sender with less than this waiting is not the cause, and may be the one that is awaited.
constexpr Count least_held_share = 2 * eager_limit;

/// The time between looks at the job is a part of the time so far, within these bounds.
constexpr Clock::duration shortest_look = 1ms;
constexpr Clock::duration longest_look = 100ms;
/// A process that seems busy may be waiting for the held one outside MPI, as for a file.
constexpr Clock::duration longest_hold = 10s;

}  // namespace

void Holder::consider_holding(ProcessIndex sender) {
  Share& share = share_of(sender);
  // Giving way depends on timing, which must not decide anything when processes take turns.
  if (share.bytes > least_held_share && sender != job.process && policy.runs_beside_others) {
    share.held_at = share.bytes;
    job.mailbox->held.insert(job.home_number(sender));
    ++job.mailbox_of(sender).holds_on_owner;
  }
}

void Holder::release(int home) {
  shares_[home].held_at = 0;
  job.mailbox->held.erase(home);
  Mailbox& theirs = *job.home(home).mailbox;
  --theirs.holds_on_owner;
  ring(theirs.bell);
}

void Holder::release_all() {
  for (int home = 0; home < std::ssize(shares_); ++home) {
    if (shares_[home].held_at != 0) {
      release(home);
    }
  }
}

bool Holds::keeps(ProcessIndex receiver, Count bytes) {
  const HomeSet& held = job.mailbox_of(receiver).held;
  if (!held.contains(job.home_number(job.process))) {
    allowances_.erase(receiver);
    return false;
  }
  const auto [entry, is_new] = allowances_.try_emplace(receiver, 0);
  Count& allowance = entry->second;
  if (is_new) {
    start_watching(Clock::now());
  }
  if (allowance <= 0 && is_time_to_give_way()) {
    for (auto& [holder, its_allowance] : allowances_) {
      its_allowance = waiting_budget / std::max(job.mailbox_of(holder).held.size(), 1);
    }
  }
  if (allowance <= 0) {
    return true;
  }
  allowance -= bytes;
  if (allowance <= 0) {
    start_watching(Clock::now());
  }
  return false;
}

void Holds::start_watching(Clock::time_point now) {
  kept_since_ = now;
  next_look_ = now + shortest_look;
  bells_.reset();
  vain_polls_.clear();
  for (int home = 0; home < job.header->homes; ++home) {
    vain_polls_.push_back(job.home(home).mailbox->vain_polls);
  }
}

bool Holds::is_time_to_give_way() {
  const Clock::time_point now = Clock::now();
  if (now < next_look_) {
    return false;
  }
  next_look_ = now + std::clamp((now - kept_since_) / 4, shortest_look, longest_look);
  return now - kept_since_ > longest_hold || is_job_idle();
}

/// Whether each other process has ended, polls in vain, or has slept since the last look.
bool Holds::is_job_idle() {
  const std::optional<std::uint64_t> earlier_bells = std::exchange(bells_, std::nullopt);
  std::uint64_t bells = 0;
  vain_polls_.resize(job.header->homes);
  for (int number = 0; number < std::ssize(vain_polls_); ++number) {
    const Home home = job.home(number);
    const std::uint32_t bell = home.mailbox->bell;
    if (home.mailbox == job.mailbox || home.record->phase == Phase::finalized ||
        home.mailbox->vain_polls != vain_polls_[number]) {
      continue;
    }
    if (state_of(bell) != BellState::asleep) {
      return false;
    }
    bells += bell;
  }
  bells_ = bells;
  return earlier_bells == bells;
}

}  // namespace minimpi
