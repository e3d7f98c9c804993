#include "message/progress.hpp"

#include <sched.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "finding/callers.hpp"
#include "finding/reporting.hpp"

namespace minimpi {
namespace {

using namespace std::chrono_literals;

/// Most sleeps are shorter, and never pay for a note.
constexpr Clock::duration long_sleep = 100ms;
/// How long a polling loop sleeps when it may not yield. A message ends the nap early.
constexpr Clock::duration nap = 200us;

/// A thread in a long sleep.
struct Sleeper : ListHook {
  const Call* call = nullptr;
  const Explanation* explain = nullptr;
  std::uint32_t bell = 0;
};

List<Sleeper>& sleepers() {
  static auto* const all = new List<Sleeper>;
  return *all;
}

void write_note(std::uint32_t bell) {
  WaitReport report;
  int threads = 0;
  for (const Sleeper& sleeper : sleepers()) {
    if (sleeper.bell == bell) {
      report.blocked_in(*sleeper.call);
      (*sleeper.explain)(report);
      ++threads;
    }
  }
  leave_note(report.finish(), threads, bell);
}

/// With no launcher and no other thread, nobody is left to ring.
void report_if_alone(const Call& call) {
  if (!job.has_launcher() && !job.record->is_thread_multiple && job.header->live_processes == 1) {
    end_job(1, {.kind = FindingKind::deadlock,
                .summary = sentence("is in a deadlock: it waits in ",
                                    describe_call(call.function(), call.shown_arguments()),
                                    ", and is the only rank"),
                .hints = {sentence("start more ranks with mpiexec -n N")}});
  }
}

void sleep_until_rung(Sleep& sleep, const Explanation& explain) {
  if (sleep.until_rung(long_sleep)) {
    return;
  }
  note_callers(Call::current());
  if (job.mailbox->bell != sleep.bell()) {
    return;
  }
  Sleeper sleeper;
  sleeper.call = &Call::current();
  sleeper.explain = &explain;
  sleeper.bell = sleep.bell();
  sleepers().push_back(sleeper);
  write_note(sleep.bell());
  report_if_alone(*sleeper.call);
  sleep.until_rung(std::nullopt);
}

/// Only its owner writes the count, so that needs no atomic step.
void count_vain_poll() {
  std::atomic<std::uint32_t>& count = job.mailbox->vain_polls;
  count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

}  // namespace

void sleep_unless(const Condition& is_done, const Explanation& explain) {
  Sleep sleep;
  if (is_done()) {
    return;
  }
  if (transport->advance()) {
    wake_other_threads();
    return;
  }
  if (!transport->is_idle()) {
    const LibraryLock::Pause pause;
    sched_yield();  // A sender was interrupted in the middle of a packet.
    return;
  }
  if (const auto held_until = transport->outbox.held_until()) {
    count_vain_poll();
    sleep.until_rung(std::max(*held_until - Clock::now(), Clock::duration{}));
    return;
  }
  if (is_observed()) {
    notify(&Observer::on_sleep, explain);
  }
  sleep_until_rung(sleep, explain);
  if (is_observed()) {
    notify(&Observer::on_wake);
  }
}

void note_poll(const Explanation& explain) {
  constexpr std::size_t most_polls_listed = 6;
  struct Round {
    WaitReport report;
    std::set<std::pair<Site, std::string>> calls;
    std::uint32_t work_done = job.mailbox->work_done;
  };
  // A loop may poll for several things. The note grows until one of them comes again.
  static Round& round = *new Round;
  static std::uint32_t notes = 0;
  Call& call = Call::current();
  note_callers(call);
  if (round.work_done != job.mailbox->work_done) {
    round = {};
  }
  WaitReport alone;
  alone.blocked_in(call);
  explain(alone);
  if (round.calls.size() < most_polls_listed &&
      round.calls.emplace(call.site(), encode(alone.finish().calls)).second) {
    round.report.blocked_in(call);
    explain(round.report);
  } else {
    job.mailbox->is_poll_note_wanted = false;
    round = {};
    return;
  }
  leave_note(WaitReport(round.report).finish(), 0, ++notes << 2 | WaitNote::polling_mark);
}

void give_way() {
  if (arbiter != nullptr) {
    return arbiter->give_way();
  }
  count_vain_poll();
  const PollPace pace = note_vain_poll();
  if (pace == PollPace::working && is_crowded()) {
    yield_core();  // What it polls for may need this core.
  } else if (pace == PollPace::idle && !yield_core()) {
    Sleep sleep;
    if (transport->is_idle()) {
      sleep.until_rung(nap);
    }
  }
}

}  // namespace minimpi
