// The kinds of finding.
#pragma once

#include <cstdint>
#include <span>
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

  // These let the job go on, and can be ignored.
  suspected_hang,
  buffering,
  buffer_overlap,
  buffer_changed,
  /// It was a local variable of a function that has returned.
  buffer_gone,
  type_mismatch,
  collective_mismatch,
  /// Like calls meet, but the ranks came to two of them in opposite orders.
  collective_order,
  early_ready_send,
  unreceived,
  request_pending,
  request_freed,
  leak,
  window_memory,
  window_conflict,
  /// A lock between two fences that enclose an epoch.
  window_epoch,
  /// It was read before MPI had filled it.
  buffer_read,
  buffer_overrun,
  /// The datatype does not fit the variable.
  buffer_type,
  nan,
};

struct KindFacts {
  FindingKind kind;
  /// "mpi-error". Users' flags and programs built with minimpi/test_job.hpp have these, so a name
  /// never changes.
  std::string_view name;
  std::string_view meaning;
};

/// In the order of FindingKind.
std::span<const KindFacts> all_kinds();

inline std::string_view name_of(FindingKind kind) {
  return all_kinds()[static_cast<std::size_t>(kind)].name;
}

constexpr bool can_be_ignored(FindingKind kind) {
  return kind >= FindingKind::suspected_hang;
}

}  // namespace minimpi
