#include "tools/tools.hpp"

#include "message/observer.hpp"
#include "segment/job.hpp"
#include "tools/checker/checker.hpp"
#include "tools/debugger/queues.hpp"
#include "tools/scheduler/scheduler.hpp"
#include "tools/scheduler/simulation.hpp"
#include "tools/shared/clocks.hpp"
#include "tools/shared/tool_policy.hpp"
#include "tools/shared/unbuffered.hpp"
#include "tools/tracer/tracer.hpp"

namespace minimpi {

void attach_tools() {
  set_policy();
  if (job.header->settings.scheduling == Scheduling::simulated) {
    attach(make_clock_starter());
  }
  if (job.header->settings.trace_bytes > 0) {
    attach(make_tracer());
  }
  if (job.header->settings.is_debugged) {
    attach(make_queue_lister());
  }
  if (job.header->settings.check != CheckLevel::off || job.header->settings.is_seeded) {
    attach(Unbuffered::observer());
  }
  if (job.header->settings.check != CheckLevel::off) {
    // Buffers are looked at first, before the message checker lets data arrive in them.
    for (const auto make_checker : {make_leak_checker, make_window_checker, make_collective_checker,
                                    make_message_checker, make_buffer_checker}) {
      attach(make_checker());
    }
    attach(order_by_messages());  // It hears of a completion before the checkers do.
  }
  if (job.header->settings.checks_nan) {
    attach(make_nan_checker());
  }
  if (Observer* guide = make_sanitizer_guide()) {
    attach(*guide);
  }
  if (job.header->settings.is_seeded) {
    attach_scheduler();  // Last, and so the first to hear of a call.
  }
}

}  // namespace minimpi
