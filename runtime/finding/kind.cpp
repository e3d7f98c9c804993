#include "finding/kind.hpp"

#include <algorithm>
#include <array>

namespace minimpi {
namespace {

constexpr auto kinds = std::to_array<KindFacts>({
    {FindingKind::deadlock, "deadlock", "No rank can ever go on."},
    {FindingKind::timeout, "timeout", "The job met its time limit."},
    {FindingKind::crash, "crash", "A rank crashed."},
    {FindingKind::killed, "killed", "A rank was killed by a signal."},
    {FindingKind::exit, "exit", "A rank exited with an error."},
    {FindingKind::no_init, "no-init", "A rank never called MPI_Init."},
    {FindingKind::no_finalize, "no-finalize", "A rank never called MPI_Finalize."},
    {FindingKind::abort, "abort", "A rank called MPI_Abort."},
    {FindingKind::mpi_error, "mpi-error", "An MPI call failed, and its error handler is fatal."},
    {FindingKind::cannot_start, "cannot-start", "A program could not be started."},
    {FindingKind::cannot_write, "cannot-write", "Output could not be written."},
    {FindingKind::interrupted, "interrupted", "The job was ended by a signal."},
    {FindingKind::whereabouts, "whereabouts", "The user asked where the ranks are."},
    {FindingKind::suspected_hang, "suspected-hang",
     "All ranks have slept or polled in vain for long."},
    {FindingKind::buffering, "buffering", "The program deadlocks unless its sends are buffered."},
    {FindingKind::buffer_overlap, "buffer-overlap", "Buffers that are in use overlap."},
    {FindingKind::buffer_changed, "buffer-changed", "A buffer was changed while it was in use."},
    {FindingKind::buffer_gone, "buffer-gone", "A buffer ceased to exist while it was in use."},
    {FindingKind::type_mismatch, "type-mismatch",
     "The two ends of a transfer name different types."},
    {FindingKind::collective_mismatch, "collective-mismatch", "Ranks disagree about a collective."},
    {FindingKind::collective_order, "collective-order",
     "Ranks reach two collectives in opposite orders."},
    {FindingKind::early_ready_send, "early-ready-send", "A ready send came before its receive."},
    {FindingKind::unreceived, "unreceived", "A message was never received."},
    {FindingKind::request_pending, "request-pending", "A request was never completed."},
    {FindingKind::request_freed, "request-freed", "The request of a receive was freed."},
    {FindingKind::leak, "leak", "An object was never freed."},
    {FindingKind::window_memory, "window-memory", "The memory of a window is not valid."},
    {FindingKind::window_conflict, "window-conflict", "Accesses to a window conflict."},
    {FindingKind::window_epoch, "window-epoch", "Epochs of two kinds overlap on a window."},
    {FindingKind::buffer_read, "buffer-read", "A buffer was read before it was filled."},
    {FindingKind::buffer_overrun, "buffer-overrun", "A buffer is too short for its count."},
    {FindingKind::buffer_type, "buffer-type", "A datatype does not fit the variable's type."},
    {FindingKind::nan, "nan", "A NaN was passed to a reduction."},
});

static_assert(std::ranges::is_sorted(kinds, {}, &KindFacts::kind) &&
              static_cast<std::size_t>(kinds.back().kind) + 1 == kinds.size());

}  // namespace

std::span<const KindFacts> all_kinds() {
  return kinds;
}

}  // namespace minimpi
