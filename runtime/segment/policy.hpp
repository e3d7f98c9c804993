// The short cuts that the core may take. All are allowed, unless a tool turns some off before MPI
// starts. Every process of a job has the same policy.
#pragma once

#include "base/counts.hpp"

namespace minimpi {

struct Policy {
  /// Whether barriers and reductions may meet on a board, where no observer sees their data.
  bool uses_boards = true;
  /// Whether a collective may merge, skip or copy some ranks' pieces, and copies may lose their
  /// datatype. If not, every piece travels as a message of its own, with the program's datatype.
  bool repacks = true;
  /// Whether long data may go by cross-memory attach, which only some machines allow.
  bool attaches = true;
  /// Whether the program's memory may lie in the shared heap, and not in that of its allocator.
  bool shares_heap = true;
  /// Whether other processes run while this one is awake. If not, yielding to them is useless.
  bool runs_beside_others = true;
  /// Shared memory that each window sets aside for observers, for each of its ranks.
  Count window_note_bytes = 0;
};

inline Policy policy;

}  // namespace minimpi
