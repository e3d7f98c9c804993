#include "collective/folds.hpp"

#include <algorithm>

namespace minimpi {
namespace {

/// Only pairs have padding. Folding a pair with itself copies just its fields.
void copy_result(const Task& task, Count offset, const std::byte* from, Count bytes) {
  if (task.has_padding) {
    task.kernel(from, from, task.result + offset, divide_up(bytes, task.extent));
  } else {
    copy_bytes(task.result + offset, from, bytes);
  }
}

/// Folds what all members have posted in the round that is just over.
inline void fold_all(const Board& board, const Task& task, const std::byte* own, std::byte* out) {
  // What this member has posted may have moved to the cache of one that read it.
  const auto operand = [&](int member) {
    return member == board.rank() ? own : board.place(member, task.bytes);
  };
  const std::byte* total = operand(0);
  for (int member = 1; member < board.size() && task.count > 0; ++member) {
    task.kernel(total, operand(member), out, task.count);
    total = out;
  }
}

// The sliced allreduce. The data is cut into chunks that fit a stage, and each chunk into one slice
// for each member. A chunk then passes through three phases, with a round between them:
//
//   post      each member copies the chunk to its stage, all but its own slice
//   fold      each member folds its slice of all operands, in rank order, and writes the total over
//             that slice in every other stage, and into its own result
//   collect   each member copies the other slices, now totals, from its stage to its result
//
// With three members, whose operands are a, b and c, and totals t:
//
//                     after posting        after folding
//   stage of rank 0   | .. | a1 | a2 |     | .. | t1 | t2 |
//   stage of rank 1   | b0 | .. | b2 |     | t0 | .. | t2 |
//   stage of rank 2   | c0 | c1 | .. |     | t0 | t1 | .. |
//
// So all members work at once, and each folds as many bytes as one operand has, however many they
// are. Each line of a stage has one reader at a time, who also writes it; Drain in
// reduce/kernels.hpp says why that matters.
//
// The phases of successive chunks overlap, so that a chunk costs one round and not two. Between two
// rounds a member folds chunk i on this round's stages. On its stage of the next round, which
// nobody else touches meanwhile, it collects chunk i - 1 and then posts chunk i + 1.

/// The bytes of a chunk that this member folds.
struct Slice {
  Count first;
  Count end;
};

Count chunk_bytes(const Task& task, Count index) {
  return std::min(Board::chunk, task.bytes - index * Board::chunk);
}

Slice own_slice(const Board& board, Count bytes) {
  const Count width = round_up(divide_up(bytes, board.size()), shortest_slice);
  return {std::min(board.rank() * width, bytes), std::min((board.rank() + 1) * width, bytes)};
}

/// Calls `visit(offset, staged, bytes)` for what lies before and after this member's slice of a
/// chunk, on its stage of the next round.
template <class Visitor>
void for_other_slices(const Board& board, const Task& task, Count index, Visitor visit) {
  const Count bytes = chunk_bytes(task, index);
  const auto [first, end] = own_slice(board, bytes);
  std::byte* const stage = board.stage(board.rank(), board.round() + 1);
  visit(index * Board::chunk, stage, first);
  visit(index * Board::chunk + end, stage + end, bytes - end);
}

void post_chunk(const Board& board, const Task& task, Count index) {
  for_other_slices(board, task, index, [&](Count offset, std::byte* staged, Count bytes) {
    std::memcpy(staged, task.own + offset, bytes);
  });
}

void fold_slice(const Board& board, const Task& task, Count index) {
  const Slice slice = own_slice(board, chunk_bytes(task, index));
  const Count bytes = slice.end - slice.first;
  if (bytes == 0) {
    return;
  }
  const int rank = board.rank();
  const Count count = divide_up(bytes, task.extent);
  const Count offset = index * Board::chunk + slice.first;
  const auto staged = [&](int member) { return board.stage(member, board.round()) + slice.first; };
  // Each total overwrites a staged operand, which also takes those lines from their writer.
  const std::byte* total = rank == 0 ? task.own + offset : staged(0);
  for (int member = 1; member < board.size(); ++member) {
    std::byte* const out = staged(member == rank ? member - 1 : member);
    task.kernel(total, member == rank ? task.own + offset : out, out, count);
    total = out;
  }
  for (int member = 0; member < board.size(); ++member) {
    if (member != rank && staged(member) != total) {
      std::memcpy(staged(member), total, bytes);
    }
  }
  if (task.result != nullptr) {
    copy_result(task, offset, total, bytes);
  }
}

void collect_chunk(const Board& board, const Task& task, Count index) {
  for_other_slices(board, task, index, [&](Count offset, std::byte* staged, Count bytes) {
    copy_result(task, offset, staged, bytes);
  });
}

}  // namespace

void fold_in_slices(Board& board, const Task& task) {
  const Count chunks = divide_up(task.bytes, Board::chunk);
  for (Count index = -1; index <= chunks; ++index) {
    if (index >= 0 && index < chunks) {
      fold_slice(board, task, index);
    }
    if (index >= 1 && task.result != nullptr) {
      collect_chunk(board, task, index - 1);
    }
    if (index + 1 < chunks) {
      post_chunk(board, task, index + 1);
    }
    if (index < chunks) {
      board.begin_round();
      board.meet_last([] {});
    }
  }
}

void fold_by_everyone(Board& board, const Task& task) {
  std::array<std::byte, most_bytes_for_everyone> own;  // The result may overwrite the original.
  board.begin_round();
  copy_bytes(board.place(board.rank(), task.bytes), task.own, task.bytes);
  copy_bytes(own.data(), task.own, task.bytes);
  board.meet_everyone();
  fold_all(board, task, own.data(), task.result);
}

void fold_by_last(Board& board, const Task& task) {
  board.begin_round();
  std::byte* const total = board.place(board.size(), task.bytes);
  copy_bytes(board.place(board.rank(), task.bytes), task.own, task.bytes);
  board.meet_last([&] { fold_all(board, task, task.own, total); });
  copy_result(task, 0, total, task.bytes);
}

void fold_chunks_in_pair(Board& board, const Task& task) {
  for (Count offset = 0; offset < task.bytes; offset += pair_chunk) {
    const Count bytes = std::min(pair_chunk, task.bytes - offset);
    fold_in_pair(board, task, offset, bytes, divide_up(bytes, task.extent));
  }
}

}  // namespace minimpi
