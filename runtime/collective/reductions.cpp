// Every reduction equals the serial fold in rank order, which rules out trees. Three shapes keep
// it.
//
// Collecting: all send their operands to one rank, which folds them in order. That is quickest for
// short data. Slices: long data is cut into one slice for each rank, which collects it, and passes
// the total on. So all ranks work at once. A chain, for scans: each rank folds its operand into the
// total so far, and passes that on. Long data goes in pieces that fit the caches.
#include <algorithm>

#include "collective/calls.hpp"
#include "message/packet.hpp"
#include "segment/policy.hpp"

namespace minimpi {
namespace {

using Due = Plan::Due;
using Side = Plan::Side;
/// Where each rank's slice starts, and where the last one ends.
using SliceStarts = boost::container::small_vector<Count, 32>;

/// Above this, sharing the work is worth a second message.
constexpr Count longest_collected = 16384;
/// Keeps a rank that only sends from running far ahead.
constexpr Count pieces_between_waits = 8;

Ref<Plan> make_reduction(Comm& comm, MPI_Op op, MPI_Datatype type) {
  Ref<Plan> plan = make<Plan>(comm);
  plan->set_operation(lookup<Op>(op), lookup<Datatype>(type));
  return plan;
}

/// Folds an operand from every peer, and `own` in this rank's turn, into `result`.
void collect(Plan& plan, const Buffer& own, const Buffer& result) {
  const Comm& comm = plan.comm();
  const int last = comm.peer_count() - 1;
  const auto total_of = [&](int peer) {
    return peer == last ? result : plan.spare(peer % 2, result);
  };
  int peer = 1;
  Buffer total = own;
  if (is_own(comm, 1)) {
    plan.fold_from(0, Side::left, own, total = total_of(peer++));
  } else if (!is_own(comm, 0)) {
    plan.receive_now(0, total = total_of(0));
  }
  for (; peer <= last; ++peer) {
    const Buffer earlier = std::exchange(total, total_of(peer));
    is_own(comm, peer) ? plan.fold(earlier, own, total)
                       : plan.fold_from(peer, Side::right, earlier, total);
  }
  plan.copy(total, result);
}

/// Calls `visit(first, most)` for each piece of so many items; at least once.
template <class Visitor>
void for_each_piece(Plan& plan, const Datatype& type, Count count, Visitor visit) {
  const Count most = count * type.size() <= eager_limit
                         ? std::max<Count>(count, 1)
                         : std::max<Count>(eager_limit / type.size(), 1);
  for (Count first = 0, piece = 1; first == 0 || first < count; first += most, ++piece) {
    visit(first, most);
    if (piece % pieces_between_waits == 0) {
      plan.wait(Due::end);
    }
  }
}

/// Each rank collects its slice of `own` into `total`. After each piece it calls
/// `pass_on(piece, piece_of)`, where `piece_of(whole, rank)` is that rank's piece of a buffer.
template <class PassOn>
void collect_slices(Plan& plan, const Buffer& own, const SliceStarts& starts, const Buffer& total,
                    PassOn pass_on) {
  const Comm& comm = plan.comm();
  Count longest = 0;
  for (int rank = 0; rank < comm.size(); ++rank) {
    longest = std::max(longest, starts[rank + 1] - starts[rank]);
  }
  for_each_piece(plan, *own.type, longest, [&](Count first, Count most) {
    const auto piece_of = [&](const Buffer& whole, int rank) {
      const Count start = std::min(starts[rank] + first, starts[rank + 1]);
      return whole.items(start, std::min(most, starts[rank + 1] - start));
    };
    const auto is_needed = [&](const Buffer& piece) {
      return piece.count > 0 || (first == 0 && !policy.repacks);
    };
    for_each_other(comm, [&](int peer) {
      if (const Buffer piece = piece_of(own, peer); is_needed(piece)) {
        plan.send(peer, piece);
      }
    });
    const Buffer operand = piece_of(own, comm.rank());
    const Buffer piece = total.items(first, operand.count);
    if (is_needed(operand)) {
      collect(plan, operand, piece);
    }
    pass_on(piece, piece_of);
  });
}

bool needs_slices(const Comm& comm, const Buffer& own) {
  return own.bytes() > longest_collected && comm.size() > 1;
}

SliceStarts even_slices(const Comm& comm, const Buffer& own) {
  const Count width = std::max(divide_up(own.count, comm.size()),
                               divide_up(longest_collected / 2, own.type->size()));
  SliceStarts starts;
  for (int rank = 0; rank <= comm.size(); ++rank) {
    starts.push_back(std::min(rank * width, own.count));
  }
  return starts;
}

/// Receives the pieces of the result that the other ranks have collected. In place, each overwrites
/// what was sent to its collector, which has read that by then.
void receive_totals(Plan& plan, const Buffer& result, const auto& piece_of) {
  for_each_other(plan.comm(), [&](int peer) {
    if (const Buffer piece = piece_of(result, peer); piece.count > 0) {
      plan.receive(peer, piece);
    }
  });
}

/// `result` matters only at the root.
void reduce_in_slices(Plan& plan, const Buffer& own, const Buffer& result, int root) {
  const Comm& comm = plan.comm();
  const int rank = comm.rank();
  // Of two ranks, the root folds while the other sends.
  const SliceStarts starts = comm.size() == 2 ? SliceStarts{0, root == 0 ? own.count : 0, own.count}
                                              : even_slices(comm, own);
  const Count count = starts[rank + 1] - starts[rank];
  const Buffer total =
      rank == root ? result.items(starts[rank], count) : plan.scratch(count, *own.type);
  collect_slices(plan, own, starts, total, [&](const Buffer& piece, auto piece_of) {
    if (rank == root) {
      receive_totals(plan, result, piece_of);
    } else if (piece.count > 0) {
      plan.send(root, piece);
    }
  });
}

void allreduce_in_slices(Plan& plan, const Buffer& own, const Buffer& result) {
  const Comm& comm = plan.comm();
  const SliceStarts starts = even_slices(comm, own);
  const Buffer total = result.items(starts[comm.rank()], 0);
  collect_slices(plan, own, starts, total, [&](const Buffer& piece, auto piece_of) {
    if (piece.count > 0) {
      for_each_other(comm, [&](int peer) { plan.send(peer, piece); });
    }
    receive_totals(plan, result, piece_of);
  });
}

/// Each rank collects all for itself. Between two groups, each gets the reduction of the other.
void exchange_and_collect(Plan& plan, const Buffer& own, const Buffer& result) {
  for_each_other(plan.comm(), [&](int peer) { plan.send(peer, own); });
  if (own.base == result.base && !plan.comm().is_inter()) {
    plan.wait(Due::end);  // The result overwrites what was sent.
  }
  collect(plan, own, result);
}

Ref<Plan> scatter_reduction(const Operands& operands, const auto& count_of, Comm& comm) {
  Ref<Plan> plan = make_reduction(comm, operands.op, operands.type);
  SliceStarts starts{0};
  for (int rank = 0; rank < comm.size(); ++rank) {
    starts.push_back(checked_sum(starts.back(), not_negative(count_of(rank), "a count")));
  }
  const bool is_in_place = operands.send == MPI_IN_PLACE && !comm.is_inter();
  const Buffer own(is_in_place ? operands.receive : operands.send, starts.back(), operands.type);
  const Buffer result(operands.receive, count_of(comm.rank()), operands.type);
  if (comm.is_inter()) {  // The other group's counts are unknown here, so each gets all.
    const Buffer whole = plan->scratch(own.count, *own.type);
    exchange_and_collect(*plan, own, whole);
    plan->copy(whole.items(starts[comm.rank()], result.count), result);
    return plan;
  }
  const Buffer total = is_in_place ? plan->scratch(result.count, *result.type) : result;
  collect_slices(*plan, own, starts, total, [](const Buffer& /*piece*/, auto /*piece_of*/) {});
  if (is_in_place) {
    plan->wait(Due::end);
    plan->copy(total, result);
  }
  return plan;
}

/// Calls `visit(part)` for each piece, where `part(buffer)` is that piece of a buffer.
template <class Visitor>
void for_each_part(Plan& plan, const Buffer& own, Visitor visit) {
  for_each_piece(plan, *own.type, own.count, [&](Count first, Count most) {
    visit(
        [&](const Buffer& whole) { return whole.items(first, std::min(most, own.count - first)); });
  });
}

}  // namespace

Ref<Plan> reduce(const Operands& operands, int root, Comm& comm) {
  const Role role = role_in(comm, root);
  if (role == Role::idle) {
    return make<Plan>(comm);
  }
  Ref<Plan> plan = make_reduction(comm, operands.op, operands.type);
  const bool is_root = role == Role::root;
  const Buffer own = !is_root ? operands.sent() : comm.is_inter() ? Buffer() : operands.own();
  const Buffer result = is_root ? operands.result() : Buffer();
  // Of two ranks, the root folds a message as it arrives, and a long one may then take the belt.
  const bool goes_whole = !comm.is_inter() && comm.size() == 2 &&
                          own.bytes() > pieces_between_waits * eager_limit &&
                          own.type->is_dense() && lookup<Op>(operands.op).is_predefined();
  if (!comm.is_inter() && needs_slices(comm, own) && !goes_whole) {
    reduce_in_slices(*plan, own, result, root);
  } else if (is_root) {
    collect(*plan, own, result);
  } else {
    plan->send(root, own);
  }
  return plan;
}

Ref<Plan> allreduce(const Operands& operands, Comm& comm) {
  Ref<Plan> plan = make_reduction(comm, operands.op, operands.type);
  const Buffer own = comm.is_inter() ? operands.sent() : operands.own();
  const Buffer result = operands.result();
  const int last = comm.size() - 1;
  if (!comm.is_inter() && needs_slices(comm, own)) {
    allreduce_in_slices(*plan, own, result);
  } else if (comm.is_inter() || comm.size() <= 2) {
    exchange_and_collect(*plan, own, result);
  } else {
    comm.rank() == last ? collect(*plan, own, result) : plan->send(last, own);
    spread(*plan, result, last);  // In place, the result comes only once the operand was read.
  }
  return plan;
}

Ref<Plan> scan(const Operands& operands, Comm& comm) {
  Ref<Plan> plan = make_reduction(comm.intra(), operands.op, operands.type);
  const Buffer own = operands.own();
  const Buffer result = operands.result();
  for_each_part(*plan, own, [&](auto part) {
    if (comm.rank() == 0) {
      plan->copy(part(own), part(result));
    } else {
      plan->fold_from(comm.rank() - 1, Side::left, part(own), part(result));
    }
    if (comm.rank() + 1 < comm.size()) {
      plan->send(comm.rank() + 1, part(result));
    }
  });
  return plan;
}

Ref<Plan> exscan(const Operands& operands, Comm& comm) {
  Ref<Plan> plan = make_reduction(comm.intra(), operands.op, operands.type);
  const Buffer own = operands.own();
  const int next = comm.rank() + 1 < comm.size() ? comm.rank() + 1 : MPI_PROC_NULL;
  for_each_part(*plan, own, [&](auto part) {
    if (comm.rank() == 0) {
      return plan->send(next, part(own));
    }
    if (next == MPI_PROC_NULL) {
      return plan->receive_now(comm.rank() - 1, part(operands.result()));
    }
    const Buffer spare = plan->spare(0, part(own));
    plan->wait();
    plan->copy(part(own), spare);
    plan->receive_now(comm.rank() - 1, part(operands.result()));
    plan->fold(part(operands.result()), spare, spare);
    plan->send(next, spare, Due::next_wait);
  });
  return plan;
}

Ref<Plan> reduce_scatter_block(const Operands& operands, Comm& comm) {
  return scatter_reduction(operands, [&](int /*rank*/) { return operands.count; }, comm);
}

Ref<Plan> reduce_scatter(const void* send, void* receive, Counts counts, MPI_Datatype type,
                         MPI_Op op, Comm& comm) {
  return scatter_reduction(
      {send, receive, 0, type, op}, [&](int rank) { return counts[rank]; }, comm);
}

}  // namespace minimpi
