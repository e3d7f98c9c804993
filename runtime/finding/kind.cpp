#include "finding/kind.hpp"

namespace minimpi {

std::string_view name_of(FindingKind kind) {
  switch (kind) {
    case FindingKind::deadlock:
      return "deadlock";
    case FindingKind::timeout:
      return "timeout";
    case FindingKind::crash:
      return "crash";
    case FindingKind::killed:
      return "killed";
    case FindingKind::exit:
      return "exit";
    case FindingKind::no_init:
      return "no-init";
    case FindingKind::no_finalize:
      return "no-finalize";
    case FindingKind::abort:
      return "abort";
    case FindingKind::mpi_error:
      return "mpi-error";
    case FindingKind::cannot_start:
      return "cannot-start";
    case FindingKind::cannot_write:
      return "cannot-write";
    case FindingKind::interrupted:
      return "interrupted";
    case FindingKind::whereabouts:
      return "whereabouts";
    case FindingKind::buffer_overlap:
      return "buffer-overlap";
    case FindingKind::buffer_changed:
      return "buffer-changed";
    case FindingKind::buffer_gone:
      return "buffer-gone";
    case FindingKind::type_mismatch:
      return "type-mismatch";
    case FindingKind::collective_mismatch:
      return "collective-mismatch";
    case FindingKind::early_ready_send:
      return "early-ready-send";
    case FindingKind::unreceived:
      return "unreceived";
    case FindingKind::request_pending:
      return "request-pending";
    case FindingKind::request_freed:
      return "request-freed";
    case FindingKind::leak:
      return "leak";
    case FindingKind::window_memory:
      return "window-memory";
    case FindingKind::window_conflict:
      return "window-conflict";
  }
  return "unknown";
}

}  // namespace minimpi
