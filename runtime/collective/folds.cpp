#include "collective/folds.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "heap/blocks.hpp"
#include "heap/views.hpp"

namespace minimpi {
namespace {

/// Only pairs have padding. Folding a pair with itself copies just its fields.
void copy_items(const Task& task, std::byte* to, const std::byte* from, Count bytes) {
  if (task.has_padding) {
    task.kernel(from, from, to, divide_up(bytes, task.extent));
  } else {
    copy_bytes(to, from, bytes);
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
    copy_run(staged, task.own + offset, bytes);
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
      copy_run(staged(member), total, bytes);
    }
  }
  if (task.result != nullptr) {
    copy_items(task, task.result + offset, total, bytes);
  }
}

void collect_chunk(const Board& board, const Task& task, Count index) {
  for_other_slices(board, task, index, [&](Count offset, std::byte* staged, Count bytes) {
    copy_items(task, task.result + offset, staged, bytes);
  });
}

/// Folds this member's slice of all operands into all results. Nobody else touches that slice, so
/// the two may be the same. It goes in pieces, whose totals stay in the first-level cache.
void fold_mapped_slice(const Board& board, const Task& task,
                       std::span<const std::byte* const> operands,
                       std::span<std::byte* const> results) {
  alignas(cache_line) std::array<std::byte, 8192> so_far;
  const auto [first, end] = own_slice(board, task.bytes);
  for (Count at = first; at < end; at += std::ssize(so_far)) {
    const Count bytes = std::min(std::ssize(so_far), end - at);
    const std::byte* total = operands[0] + at;
    for (int member = 1; member < board.size(); ++member) {
      std::byte* const out = member + 1 < board.size() ? so_far.data() : results[0] + at;
      task.kernel(total, operands[member] + at, out, divide_up(bytes, task.extent));
      total = out;
    }
    for (std::byte* result : results.subspan(1)) {
      copy_items(task, result + at, total, bytes);
    }
  }
}

}  // namespace

bool try_to_fold_mapped(Board& board, const Task& task) {
  /// The operand's is 0 if either buffer is not in the heap.
  struct Places {
    SharedPlace operand;
    SharedPlace result;
  } own{0, place_in_heap(task.result, task.bytes)};
  if (task.result == nullptr || own.result != 0) {
    own.operand = task.own == task.result ? own.result : place_in_heap(task.own, task.bytes);
  }
  if (!board.has_seen_mapped(own.operand != 0)) {
    return false;
  }
  board.begin_round();
  std::memcpy(board.line(board.rank()).data.data(), &own, sizeof own);
  board.meet();
  boost::container::small_vector<const std::byte*, 16> operands;
  boost::container::small_vector<std::byte*, 16> results;
  for (int member = 0; member < board.size(); ++member) {
    Places places = own;
    if (member != board.rank()) {
      std::memcpy(&places, board.line(member).data.data(), sizeof places);
    }
    if (places.operand == 0) {
      return false;
    }
    operands.push_back(member == board.rank() ? task.own : view_of(places.operand, task.bytes));
    if (places.result != 0 && member != board.rank()) {
      results.push_back(view_of(places.result, task.bytes));
    }
  }
  if (task.result != nullptr) {
    results.push_back(task.result);
  }
  fold_mapped_slice(board, task, {operands.data(), operands.size()},
                    {results.data(), results.size()});
  board.begin_round();
  board.meet();
  return true;
}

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
  copy_items(task, task.result, total, task.bytes);
}

void fold_chunks_in_pair(Board& board, const Task& task) {
  for (Count offset = 0; offset < task.bytes; offset += pair_chunk) {
    const Count bytes = std::min(pair_chunk, task.bytes - offset);
    fold_in_pair(board, task, offset, bytes, divide_up(bytes, task.extent));
  }
}

}  // namespace minimpi
