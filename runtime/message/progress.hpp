// The one way to wait. Whatever a call waits for, messages keep moving, the core is given up when
// that helps, and a long sleep leaves a note from which the launcher can prove a deadlock.
#pragma once

#include "message/arbiter.hpp"
#include "message/observer.hpp"
#include "message/transport.hpp"
#include "message/wait_report.hpp"
#include "segment/waiter.hpp"

namespace minimpi {

/// Sleeps until the bell is rung, unless there turns out to be no need.
void sleep_unless(const Condition& is_done, const Explanation& explain);

/// Threads share a bell. One that may have done another's work calls this before it lets go of the
/// library's lock.
inline void wake_other_threads() {
  if (LibraryLock::is_held()) {
    ring(job.mailbox->bell);
  }
}

/// Whoever makes `is_done` true from another process must then ring this one's bell.
template <class Done, class Explain>
void wait_until(Done is_done, Explain explain) {
  if (is_done()) {
    return;
  }
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_wait);
  }
  wake_other_threads();
  Waiter waiter;
  do {
    if (transport->advance()) {
      wake_other_threads();
      waiter.restart();
    } else if (!waiter.pause()) {
      sleep_unless(std::ref(is_done), std::ref(explain));
    }
  } while (!is_done());
}

/// For the library's own requests. Raises the request's error.
inline void await(Request& request) {
  if (!request.is_complete()) {
    wait_until([&] { return request.is_complete(); },
               [&](WaitReport& report) { request.explain(report); });
  }
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_conclude, request);
  }
  request.raise_error();
}

/// After a test or probe in vain: keeps a polling loop from holding a core that others need.
void give_way();

/// Counts the collectives that this process has begun. A board's leave no other trace.
inline std::uint32_t collective_count = 0;

/// Tells the launcher that a test or probe has found nothing. True if that wants to know more.
inline bool count_vain_test() {
  Mailbox& own = *job.mailbox;
  constexpr auto relaxed = std::memory_order_relaxed;
  own.work_done.store(collective_count + Request::finished_count, relaxed);
  own.vain_tests.store(own.vain_tests.load(relaxed) + 1, relaxed);
  return own.is_poll_note_wanted.load(relaxed);
}

/// Adds the current call to the note of what this process polls for.
void note_poll(const Explanation& explain);

/// The same as wait_until, for a call that must not block.
template <class Done, class Explain>
bool poll(Done is_done, Explain explain) {
  // The bound keeps a stream of other messages from holding the call up.
  for (std::uint64_t steps = 0; !is_done(); ++steps) {
    if (steps == inbox_slots || !transport->advance()) {
      if (steps == 0) {
        if (count_vain_test()) [[unlikely]] {
          note_poll(std::ref(explain));
        }
        give_way();
      }
      return false;
    }
  }
  return true;
}

/// For a program's test of one request: whether it is to count as complete.
template <class Explain>
bool test_request(Request& request, Explain explain) {
  if (is_arbitrated()) [[unlikely]] {
    return !arbiter->pick_requests(std::array{&request}, Arbiter::Wanted::one, false, explain)
                .empty();
  }
  return poll([&] { return !request.is_pending(); }, explain);
}

inline bool test_request(Request& request) {
  return test_request(request, [&](WaitReport& report) { report.waits_for(request); });
}

}  // namespace minimpi
