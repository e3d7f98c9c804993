// How the members of a board reduce their operands. The ranks and the length choose who folds:
//
//   two ranks                chunk by chunk, each folds the other's operand with its own
//   few ranks, short data    everyone folds all operands: one hop between cores
//   many ranks, short data   the last to arrive folds, and releases the others
//   long data                chunk by chunk, each folds one slice of all stages; see folds.cpp
//   long data in the shared heap   each folds one slice, straight in everyone's buffers
#pragma once

#include "base/copy.hpp"
#include "collective/board.hpp"
#include "reduce/kernels.hpp"

namespace minimpi {

/// Items of a predefined type, and what to do with them.
struct Task {
  const std::byte* own = nullptr;
  /// Only a task that is folded in slices may leave it null.
  std::byte* result = nullptr;
  Count bytes = 0;
  Count count = 0;
  Count extent = 1;
  Kernel kernel = nullptr;
  bool has_padding = false;
};

/// Of all operands together, when everyone folds.
constexpr Count most_bytes_for_everyone = 4096;
/// Two ranks gain nothing from slices, which move as many lines between their cores.
constexpr Count pair_chunk = 65536;
constexpr Count shortest_slice = 1024;
/// Below this, a second round costs more than the copies that it saves.
constexpr Count shortest_mapped = 8192;

/// One round for two ranks: the `count` items that take `bytes` from `offset` on.
[[gnu::always_inline]] inline void fold_in_pair(Board& board, const Task& task, Count offset,
                                                Count bytes, Count count) {
  const int rank = board.rank();
  board.begin_round();
  const std::byte* const own = task.own + offset;
  std::byte* ours = board.line(rank).data.data();
  const std::byte* theirs = board.line(1 - rank).data.data();
  const bool is_staged = bytes > Count{sizeof(Board::Line::data)};
  if (is_staged) {
    ours = board.stage(board.size(), board.pair_rounds + rank);
    theirs = board.stage(board.size(), board.pair_rounds + rank + 1);
  }
  copy_bytes(ours, own, bytes);
  board.meet_everyone();
  board.pair_rounds += is_staged ? 1 : 0;
  if (count > 0) {
    task.kernel(rank == 0 ? own : theirs, rank == 0 ? theirs : own, task.result + offset, count);
  }
}

void fold_chunks_in_pair(Board& board, const Task& task);
void fold_by_everyone(Board& board, const Task& task);
void fold_by_last(Board& board, const Task& task);
void fold_in_slices(Board& board, const Task& task);
/// False on all members, with nothing done, unless all their buffers lie in the shared heap.
bool try_to_fold_mapped(Board& board, const Task& task);

}  // namespace minimpi
