#include "segment/waiter.hpp"

#include <sched.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "segment/bell.hpp"
#include "segment/policy.hpp"

namespace minimpi {
namespace {

using namespace std::chrono_literals;

/// After this long, waking from a sleep adds about 1% to the wait.
constexpr Clock::duration yield_span = 4ms;
/// Each turn of a waiting rank delays those that work on its core. So many cost several sleeps.
constexpr int most_crowded_yields = 128;
/// Linux gives a busy process slices of 0.75 ms and more.
constexpr Clock::duration slow_yield = 500us;
/// Where the system shares the cores by group, as between containers or terminals, a stranger's
/// turns come anyway, and most yields stay quick. Then slow ones lie at least this far apart.
constexpr std::uint64_t quick_yields_that_pay = 16;
/// Yields rest for a time that grows fourfold while they stay slow. One slow yield in the longest
/// rest costs about 1%.
constexpr Clock::duration shortest_rest = 1ms;
constexpr Clock::duration longest_rest = 256ms;

std::int64_t ticks(Clock::time_point time) {
  return time.time_since_epoch().count();
}

CoreNote& this_core() {
  auto& cores = job.header->cores;
  return cores[static_cast<unsigned>(sched_getcpu()) % cores.size()];
}

void note_who_shares_core() {
  constexpr int waits_to_forget = 4;
  const bool is_shared = this_core().last_waiter.exchange(job.process) != job.process;
  waits_without_spinning = is_shared ? waits_to_forget : std::max(waits_without_spinning - 1, 0);
}

void note_slow_yield(std::int64_t began, std::int64_t now) {
  static std::uint64_t latest = 0;
  if (yield_count - std::exchange(latest, yield_count) >= quick_yields_that_pay) {
    return;
  }
  Header& header = *job.header;
  const std::int64_t rested_until = header.contended_until;
  if (began < rested_until) {
    return;  // Another rank has noted this episode.
  }
  const bool is_again = began - rested_until < (4 * yield_span).count();
  header.contended_for =
      is_again ? std::min(4 * header.contended_for, longest_rest.count()) : shortest_rest.count();
  header.contended_until = now + header.contended_for;
}

/// A yield may take long because many of our own ranks take a turn. So what counts is the gap from
/// the last time that any of them yielded this core to the next time that one gets it back.
bool yield_at(Clock::time_point now) {
  if (ticks(now) < job.header->contended_until.load(std::memory_order_relaxed)) {
    return false;
  }
  ++yield_count;
  this_core().yielded_at.store(ticks(now), std::memory_order_relaxed);
  {
    const LibraryLock::Pause pause;
    sched_yield();
  }
  auto& yielded_at = this_core().yielded_at;
  const std::int64_t began = yielded_at.load(std::memory_order_relaxed);
  yielded_at.store(0, std::memory_order_relaxed);
  const std::int64_t back = ticks(Clock::now());
  if (began >= ticks(now) && back - began > slow_yield.count()) {
    note_slow_yield(began, back);
  }
  return true;
}

}  // namespace

bool yield_core() {
  return yield_at(Clock::now());
}

bool Waiter::yield() {
  if (!policy.runs_beside_others) {
    return false;
  }
  if (is_crowded() && job.header->joined_processes < job.header->live_processes) {
    return false;  // Those that are still starting need whole turns.
  }
  const Clock::time_point now = Clock::now();
  if (yields_until_ == Clock::time_point{}) {
    yields_until_ = now + yield_span;
    yields_left_ = is_crowded() ? most_crowded_yields : INT_MAX;
    note_who_shares_core();
  }
  if (yields_left_ == 0 || now >= yields_until_) {
    return false;
  }
  --yields_left_;
  return yield_at(now);
}

Sleep::Sleep() {
  Futex& bell = job.mailbox->bell;
  std::uint32_t seen = bell.load();
  // Another thread of ours may be asleep already; then we join it.
  while (state_of(seen) == BellState::awake &&
         !bell.compare_exchange_weak(seen, with_state(seen, BellState::drowsy))) {
  }
  asleep_ = with_state(seen, BellState::asleep);
  // The last look for work may use mere acquire loads, which AArch64 could otherwise take before
  // the turn to drowsy. Pairs with the fence of whoever rings.
  full_fence();
}

Sleep::~Sleep() {
  // Threads that share the bell are not woken for nothing: the last to leave the library rings it.
  if (!LibraryLock::is_held()) {
    ring(job.mailbox->bell);
  }
}

bool Sleep::until_rung(std::optional<Clock::duration> limit) {
  Futex& bell = job.mailbox->bell;
  std::uint32_t drowsy = with_state(asleep_, BellState::drowsy);
  bell.compare_exchange_strong(drowsy, asleep_);
  ++sleep_count;
  const LibraryLock::Pause pause;
  // Signals must not put the end off: a timer's may come more often than the limit.
  const Clock::time_point end = limit ? Clock::now() + *limit : Clock::time_point{};
  while (bell.load() == asleep_) {
    if (!futex_wait(bell, asleep_, limit)) {
      return false;
    }
    if (limit && bell.load() == asleep_) {
      limit = std::max(end - Clock::now(), Clock::duration{});
    }
  }
  this_core().yielded_at.store(0, std::memory_order_relaxed);
  return true;
}

PollPace note_vain_poll() {
  // Polls that come faster than this have no real work between them.
  constexpr Clock::duration idle_poll = 1us;
  static int polls = 0;
  static Clock::time_point first_poll;

  if (polls++ == 0) {
    first_poll = Clock::now();
  }
  if (polls < (is_crowded() ? 8 : 4096)) {
    return PollPace::unknown;
  }
  return Clock::now() - first_poll < std::exchange(polls, 0) * idle_poll ? PollPace::idle
                                                                         : PollPace::working;
}

}  // namespace minimpi
