// The one way to wait. Whatever a call waits for, messages keep moving, the core is given up when
// that helps, and a long sleep leaves a note from which the launcher can prove a deadlock.
#pragma once

#include <functional>

#include "message/observer.hpp"
#include "message/transport.hpp"
#include "message/wait_report.hpp"
#include "segment/waiter.hpp"

namespace minimpi {

using Condition = std::function<bool()>;
using Explanation = std::function<void(WaitReport&)>;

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
  wait_until([&] { return request.is_complete(); },
             [&](WaitReport& report) { request.explain(report); });
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_conclude, request);
  }
  request.raise_error();
}

/// After a test or probe in vain: keeps a polling loop from holding a core that others need.
void give_way();

/// The same as wait_until, for a call that must not block.
template <class Done>
bool poll(Done is_done) {
  if (choose(4) == 1) [[unlikely]] {
    return is_done();  // As if what is in the inbox were still on its way.
  }
  // The bound keeps a stream of other messages from holding the call up.
  for (std::uint64_t steps = 0; !is_done(); ++steps) {
    if (steps == inbox_slots || !transport->advance()) {
      if (steps == 0) {
        give_way();
      }
      return false;
    }
  }
  return true;
}

}  // namespace minimpi
