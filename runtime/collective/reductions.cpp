// Every reduction equals the serial fold in rank order, which rules out trees. Two shapes keep it.
//
// Collecting: all send their operands to one rank, which folds them in order. That is quickest for
// short data. A chain: each rank folds its operand into the total so far, and passes that on. Long
// data goes down the chain in chunks, so that all ranks work at once, in their caches.
#include <algorithm>
#include <numeric>

#include "collective/calls.hpp"
#include "message/packet.hpp"

namespace minimpi {
namespace {

using Due = Plan::Due;
using Spares = std::array<Buffer, 2>;

/// Above this, one rank that folds for all is slower than a chain.
constexpr Count longest_collected = 16384;

Ref<Plan> make_reduction(Comm& comm, MPI_Op op, MPI_Datatype type) {
  Ref<Plan> plan = make<Plan>(comm);
  plan->set_operation(lookup<Op>(op), lookup<Datatype>(type));
  return plan;
}

Spares make_spares(Plan& plan, Count count, Datatype& type) {
  return {plan.scratch(count, type), plan.scratch(count, type)};
}

/// Folds an operand from every peer, and `own` in this rank's turn, into `result`.
void collect(Plan& plan, const Buffer& own, const Buffer& result) {
  const int count = plan.comm().peer_count();
  const Spares spares =
      make_spares(plan, count > 1 || plan.comm().is_inter() ? result.count : 0, *result.type);
  Buffer total;
  for (int peer = 0; peer < count; ++peer) {
    const Buffer& spare = spares[peer % 2];
    const Buffer& operand = is_own(plan.comm(), peer) ? own : spare;
    if (&operand == &spare) {
      plan.receive_now(peer, spare);
    }
    if (peer > 0) {
      plan.fold(total, operand, peer + 1 == count ? result : spare);
    }
    total = peer > 0 ? spare : operand;
  }
  if (count == 1) {
    plan.copy(total, result);
  }
}

/// Calls `visit(part, spare)` for each chunk: `part(buffer)` is that chunk of a buffer, and the
/// spare is free again after the next chunk's wait.
template <class Visitor>
void for_each_chunk(Plan& plan, const Buffer& own, Visitor visit) {
  const Count most = std::max<Count>(1, eager_limit / std::max<Count>(1, own.type->size()));
  const Spares spares = make_spares(plan, std::min(most, own.count), *own.type);
  for (Count first = 0; first == 0 || first < own.count; first += most) {
    const Count count = std::min(most, own.count - first);
    visit([&](const Buffer& whole) { return whole.items(first, count); },
          spares[first / most % 2].items(0, count));
  }
}

/// `result` matters only at the root.
void chain(Plan& plan, const Buffer& own, const Buffer& result, int root) {
  const int rank = plan.comm().rank();
  const int last = plan.comm().size() - 1;
  for_each_chunk(plan, own, [&](auto part, const Buffer& spare) {
    const Buffer total = rank == 0                      ? part(own)
                         : rank == last && rank == root ? part(result)
                                                        : spare;
    if (rank > 0) {
      plan.receive_now(rank - 1, spare);
      plan.fold(spare, part(own), total);
    }
    if (rank != last || rank != root) {
      plan.send(rank == last ? root : rank + 1, total, Due::next_wait);
    }
    if (rank == root && rank != last) {
      plan.receive(last, part(result));
    }
  });
}

void reduce_within(Plan& plan, const Buffer& own, const Buffer& result, int root) {
  if (own.bytes() > longest_collected && plan.comm().size() > 1) {
    chain(plan, own, result, root);
  } else if (plan.comm().rank() == root) {
    collect(plan, own, result);
  } else {
    plan.send(root, own);
  }
}

/// Each group gets the reduction of the other.
void reduce_across(Plan& plan, const Buffer& own, const Buffer& result) {
  for (int peer = 0; peer < plan.comm().peer_count(); ++peer) {
    plan.send(peer, own);
  }
  collect(plan, {}, result);
}

Ref<Plan> scatter_reduction(const Operands& operands, const std::vector<Count>& counts,
                            Comm& comm) {
  Ref<Plan> plan = make_reduction(comm, operands.op, operands.type);
  std::vector<Count> starts{0};
  for (const Count count : counts) {
    starts.push_back(checked_sum(starts.back(), not_negative(count, "a count")));
  }
  const int rank = comm.rank();
  const bool is_in_place = operands.send == MPI_IN_PLACE && !comm.is_inter();
  const Buffer own(is_in_place ? operands.receive : operands.send, starts.back(), operands.type);
  const Buffer result(operands.receive, counts[rank], operands.type);
  if (comm.is_inter()) {  // The other group's counts are unknown here, so each gets all.
    const Buffer whole = plan->scratch(own.count, *own.type);
    reduce_across(*plan, own, whole);
    plan->copy(whole.items(starts[rank], result.count), result);
    return plan;
  }
  for (int step = 1; step < comm.size(); ++step) {
    const int peer = (rank + step) % comm.size();
    plan->send(peer, own.items(starts[peer], counts[peer]));
  }
  const Buffer total = is_in_place ? plan->scratch(result.count, *result.type) : result;
  collect(*plan, own.items(starts[rank], result.count), total);
  plan->wait(Due::end);
  plan->copy(total, result);
  return plan;
}

}  // namespace

Ref<Plan> reduce(const Operands& operands, int root, Comm& comm) {
  const Role role = role_in(comm, root);
  if (role == Role::idle) {
    return make<Plan>(comm);
  }
  Ref<Plan> plan = make_reduction(comm, operands.op, operands.type);
  if (!comm.is_inter()) {
    role == Role::root ? reduce_within(*plan, operands.own(), operands.result(), root)
                       : reduce_within(*plan, operands.sent(), {}, root);
  } else if (role == Role::root) {
    collect(*plan, {}, operands.result());
  } else {
    plan->send(root, operands.sent());
  }
  return plan;
}

Ref<Plan> allreduce(const Operands& operands, Comm& comm) {
  Ref<Plan> plan = make_reduction(comm, operands.op, operands.type);
  if (comm.is_inter()) {
    reduce_across(*plan, operands.sent(), operands.result());
  } else {
    reduce_within(*plan, operands.own(), operands.result(), comm.size() - 1);
    plan->wait(Due::end);  // In place, the result overwrites what was sent.
    spread(*plan, operands.result(), comm.size() - 1);
  }
  return plan;
}

Ref<Plan> scan(const Operands& operands, Comm& comm) {
  Ref<Plan> plan = make_reduction(comm.intra(), operands.op, operands.type);
  const Buffer own = operands.own();
  const Buffer result = operands.result();
  for_each_chunk(*plan, own, [&](auto part, const Buffer& spare) {
    if (comm.rank() == 0) {
      plan->copy(part(own), part(result));
    } else {
      plan->receive_now(comm.rank() - 1, spare);
      plan->fold(spare, part(own), part(result));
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
  for_each_chunk(*plan, own, [&](auto part, const Buffer& spare) {
    if (comm.rank() == 0) {
      plan->send(next, part(own));
      return;
    }
    plan->wait();
    plan->copy(part(own), spare);
    plan->receive_now(comm.rank() - 1, part(operands.result()));
    plan->fold(part(operands.result()), spare, spare);
    plan->send(next, spare, Due::next_wait);
  });
  return plan;
}

Ref<Plan> reduce_scatter_block(const Operands& operands, Comm& comm) {
  return scatter_reduction(operands, std::vector<Count>(comm.size(), operands.count), comm);
}

Ref<Plan> reduce_scatter(const void* send, void* receive, Counts counts, MPI_Datatype type,
                         MPI_Op op, Comm& comm) {
  return scatter_reduction({send, receive, 0, type, op}, counts.first(comm.size()), comm);
}

}  // namespace minimpi
