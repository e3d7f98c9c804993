// The kinds of finding.
#pragma once

#include <cstdint>
#include <string_view>

namespace minimpi {

enum class FindingKind : std::uint8_t {
  deadlock,
  timeout,
  crash,
  /// By a signal that was no crash.
  killed,
  /// With a code other than 0.
  exit,
  no_init,
  no_finalize,
  abort,
  /// An error whose handler is fatal.
  mpi_error,
  cannot_start,
  cannot_write,
  interrupted,
  /// The answer to Ctrl-\, which is no mistake.
  whereabouts,

  // What the checker finds.
  buffer_overlap,
  buffer_changed,
  /// It was a local variable of a function that has returned.
  buffer_gone,
  type_mismatch,
  collective_mismatch,
  early_ready_send,
  unreceived,
  request_pending,
  request_freed,
  leak,
  window_memory,
  window_conflict,
};

/// "mpi-error". Programs built with minimpi/test_job.hpp compare these, so a name never changes.
std::string_view name_of(FindingKind kind);

}  // namespace minimpi
