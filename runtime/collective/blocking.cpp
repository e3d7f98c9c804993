// Chooses the path of a blocking barrier or reduction: a fold on the board, or a plan of messages.
#include "collective/calls.hpp"
#include "collective/folds.hpp"
#include "segment/policy.hpp"

namespace minimpi {
namespace {

/// Above this in all, sharing the work is worth a second round.
constexpr Count most_bytes_for_last = 65536;

bool is_sliced(int members, Count bytes) {
  return members * bytes > most_bytes_for_last && bytes > shortest_slice;
}

[[gnu::always_inline]] inline Task task_for(const Buffer& own, std::byte* result, MPI_Op op) {
  const Datatype& type = *own.type;
  // The padding after the last pair may lie outside the program's buffer.
  const Count bytes = own.count == 0 ? 0 : (own.count - 1) * type.extent() + type.true_extent();
  return {own.base,
          result,
          bytes,
          own.count,
          type.extent(),
          Reduction(lookup<Op>(op), *own.type).kernel(),
          type.size() != type.extent()};
}

[[gnu::noinline]] Board* try_to_open_board(Comm& comm, Count bytes) {
  if (comm.is_inter() || comm.size() == 1 || !policy.uses_boards) {
    return nullptr;
  }
  if (comm.board == nullptr) {
    comm.board = new Board(comm);
  }
  auto* board = static_cast<Board*>(comm.board.get());
  board->consider_opening(bytes);
  return board->is_open_for(bytes) ? board : nullptr;
}

/// Null if the call has to go by messages.
[[gnu::always_inline]] inline Board* open_board(Comm& comm, Count bytes) {
  auto* board = static_cast<Board*>(comm.board.get());
  return board != nullptr && board->is_open_for(bytes) ? board : try_to_open_board(comm, bytes);
}

[[gnu::always_inline]] inline void run_on(Board& board, const Task& task) {
  const int size = board.size();
  board.begin_call(task.bytes);
  if (task.bytes >= shortest_mapped && try_to_fold_mapped(board, task)) {
    return;
  }
  if (size == 2 && task.bytes <= pair_chunk) {
    fold_in_pair(board, task, 0, task.bytes, task.count);
  } else if (size == 2) {
    fold_chunks_in_pair(board, task);
  } else if (size <= Board::most_members_for_everyone &&
             size * task.bytes <= most_bytes_for_everyone) {
    fold_by_everyone(board, task);
  } else if (is_sliced(size, task.bytes)) {
    fold_in_slices(board, task);
  } else {
    fold_by_last(board, task);
  }
}

}  // namespace

void blocking_barrier(Comm& comm) {
  if (Board* board = open_board(comm, 0)) {
    board->begin_call(0);
    board->begin_round();
    board->meet();
  } else {
    run_blocking(barrier(comm));
  }
}

void blocking_allreduce(const Operands& operands, Comm& comm) {
  if (lookup<Op>(operands.op).is_predefined()) [[likely]] {
    const Buffer result = operands.result();
    const Task task = task_for(operands.send == MPI_IN_PLACE ? result : operands.sent(),
                               result.base, operands.op);
    if (Board* board = open_board(comm, task.bytes)) {
      return run_on(*board, task);
    }
  }
  run_blocking(allreduce(operands, comm));
}

void blocking_reduce(const Operands& operands, int root, Comm& comm) {
  // Of two ranks, the root folds the data as it arrives, which no board can beat.
  if (!comm.is_inter() && comm.size() > 2) {
    const Task task = role_in(comm, root) == Role::root
                          ? task_for(operands.own(), operands.result().base, operands.op)
                          : task_for(operands.sent(), nullptr, operands.op);
    const bool is_wanted = task.kernel != nullptr && is_sliced(comm.size(), task.bytes);
    if (Board* board = is_wanted ? open_board(comm, task.bytes) : nullptr) {
      run_on(*board, task);
      return;
    }
  }
  run_blocking(reduce(operands, root, comm));
}

}  // namespace minimpi
