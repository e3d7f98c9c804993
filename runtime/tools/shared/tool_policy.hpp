// What each tool turns off in the core.
#pragma once

#include "segment/job.hpp"
#include "segment/policy.hpp"

namespace minimpi {

/// Room for the clocks that the checker passes on with the locks of one rank of a window.
constexpr Count window_clock_bytes = 64 << 10;

/// Call after join_job(). The tracer changes nothing, so that it times the usual paths.
inline void set_policy() {
  const JobSettings& settings = job.header->settings;
  policy.shares_heap =
      settings.check == CheckLevel::off && !settings.has_valgrind && !settings.is_seeded;
  if (settings.check != CheckLevel::off) {
    // The checker compares the two ends of each message, so all data must travel in messages.
    policy.uses_boards = false;
    policy.repacks = false;
    policy.window_note_bytes = window_clock_bytes;
  }
  if (settings.has_valgrind) {
    policy.uses_boards = false;  // Only a message can tell which of its bytes are uninitialised.
  }
  if (settings.is_seeded) {
    // A seed decides whether each message is buffered, and must replay on any machine.
    policy.uses_boards = false;
    policy.attaches = false;
    policy.runs_beside_others = false;
  }
}

}  // namespace minimpi
