// The collectives that only move data. In shared memory a message costs the same to any rank, so
// most are flat: each piece goes straight from its owner to where it is wanted.
#include "collective/calls.hpp"
#include "objects/topology.hpp"
#include "segment/policy.hpp"

namespace minimpi {
namespace {

/// Sending to 16 children takes about as long as one more level of the tree.
constexpr int tree_width = 16;
/// With more ranks than this, a short allgather goes through rank 0: 2N messages instead of N * N.
constexpr int most_for_flat_allgather = 8;
constexpr Count longest_relayed_piece = 2048;

Count total_bytes(const Pieces& pieces, int count) {
  Count total = 0;
  for (int index = 0; index < count; ++index) {
    total += pieces[index].bytes();
  }
  return total;
}

void relay_allgather(Plan& plan, const Buffer& own, const Pieces& in, Count total) {
  const Comm& comm = plan.comm();
  const Buffer packed = plan.scratch(total, byte_type());
  const auto for_each_piece = [&](auto visit) {
    Count offset = 0;
    for (int rank = 0; rank < comm.size(); ++rank) {
      const Buffer piece = in[rank];
      visit(rank, packed.items(offset, piece.bytes()), piece);
      offset += piece.bytes();
    }
  };
  if (comm.rank() == 0) {
    for_each_piece([&](int rank, const Buffer& place, const Buffer& /*piece*/) {
      rank == 0 ? plan.copy(own, place) : plan.receive(rank, place, Plan::Due::next_wait);
    });
    plan.wait();
  } else {
    plan.send(0, own);
  }
  spread(plan, packed, 0);
  for_each_piece(
      [&](int /*rank*/, const Buffer& place, const Buffer& piece) { plan.copy(place, piece); });
}

template <class PieceFor>
Ref<Plan> exchange_with_neighbors(PieceFor piece_for, const Pieces& in, Comm& comm) {
  if (!comm.topology) {
    fail(MPI_ERR_TOPOLOGY, comm.describe(), " has no topology, and so no neighbours");
  }
  const Topology& topology = *comm.topology;
  Ref<Plan> plan = make<Plan>(comm);
  for (int index = 0; index < std::ssize(topology.sources); ++index) {
    plan->receive(topology.sources[index], in[index]);
  }
  for (int turn = 0; turn < std::ssize(topology.destinations); ++turn) {
    // In a ring of one or two, both sides are one rank. What goes up must arrive as from below.
    const int index = topology.shape == MPI_CART ? turn ^ 1 : turn;
    plan->send(topology.destinations[index], piece_for(index));
  }
  return plan;
}

}  // namespace

void spread(Plan& plan, const Buffer& data, int root) {
  const int size = plan.comm().size();
  const auto wrapped = [&](int rank) { return rank < size ? rank : rank - size; };
  const int place = wrapped(plan.comm().rank() - root + size);
  if (place != 0) {
    plan.receive_now(wrapped((place - 1) / tree_width + root), data);
  }
  for (int child = place * tree_width + 1; child <= (place + 1) * tree_width && child < size;
       ++child) {
    plan.send(wrapped(child + root), data);
  }
}

Ref<Plan> barrier(Comm& comm) {
  Ref<Plan> plan = make<Plan>(comm);
  comm.latest_barrier = plan.get();
  const Buffer nothing = Buffer::of_bytes(nullptr, 0);
  if (!comm.is_inter() && comm.rank() != 0) {
    plan->send(0, nothing);
    plan->receive(0, nothing);
    return plan;
  }
  for_each_other(comm, [&](int peer) { plan->receive(peer, nothing, Plan::Due::next_wait); });
  if (!comm.is_inter()) {
    plan->wait();
  }
  // With a tree, some ranks would go on long before the others could hear of the barrier's end.
  for_each_other(comm, [&](int peer) { plan->send(peer, nothing); });
  return plan;
}

Ref<Plan> broadcast(const Data& data, int root, Comm& comm) {
  const Role role = role_in(comm, root);
  Ref<Plan> plan = make<Plan>(comm);
  if (!comm.is_inter()) {
    spread(*plan, data.checked(), root);
  } else if (role == Role::root) {
    for_each_other(comm, [&](int peer) { plan->send(peer, data.checked()); });
  } else if (role == Role::other) {
    plan->receive(root, data.checked());
  }
  return plan;
}

Ref<Plan> gather(const Data& out, const Pieces& in, int root, Comm& comm) {
  const Role role = role_in(comm, root);
  Ref<Plan> plan = make<Plan>(comm);
  if (role == Role::root) {
    // A short copy fills the time until the first message comes. A long one would hold them up.
    const bool has_own = !comm.is_inter() && !out.is_in_place();
    const bool is_own_first = has_own && in[root].bytes() <= large_cell;
    if (is_own_first) {
      plan->keep_own(out.checked(), in[root]);
    }
    for_each_other(comm, [&](int peer) { plan->receive(peer, in[peer]); });
    if (has_own && !is_own_first) {
      plan->keep_own(out.checked(), in[root]);
    }
  } else if (role == Role::other) {
    plan->send(root, out.checked());
  }
  return plan;
}

Ref<Plan> scatter(const Pieces& out, const Data& in, int root, Comm& comm) {
  const Role role = role_in(comm, root);
  Ref<Plan> plan = make<Plan>(comm);
  if (role == Role::root) {
    for_each_other(comm, [&](int peer) { plan->send(peer, out[peer]); });
    if (!comm.is_inter() && !in.is_in_place()) {
      plan->keep_own(out[root], in.checked());
    }
  } else if (role == Role::other) {
    plan->receive(root, in.checked());
  }
  return plan;
}

Ref<Plan> allgather(const Data& out, const Pieces& in, Comm& comm) {
  Ref<Plan> plan = make<Plan>(comm);
  const bool is_in_place = out.is_in_place() && !comm.is_inter();
  const Buffer own = is_in_place ? in[comm.rank()] : out.checked();
  if (comm.size() > most_for_flat_allgather && !comm.is_inter() && policy.repacks) {
    const Count total = total_bytes(in, comm.size());
    if (total <= comm.size() * longest_relayed_piece) {
      relay_allgather(*plan, own, in, total);
      return plan;
    }
  }
  for_each_other(comm, [&](int peer) { plan->send(peer, own); });
  if (!is_in_place && !comm.is_inter()) {
    plan->keep_own(own, in[comm.rank()]);
  }
  for_each_other(comm, [&](int peer) { plan->receive(peer, in[peer]); });
  return plan;
}

Ref<Plan> alltoall(const Pieces& out, const Pieces& in, Comm& comm) {
  Ref<Plan> plan = make<Plan>(comm);
  const bool is_in_place = out.is_in_place() && !comm.is_inter();
  // Sparse exchanges are common, and both sides know which pairs have nothing to say.
  const auto is_needed = [&](const Buffer& piece) {
    return piece.bytes() > 0 || in.are_alike() || !policy.repacks;
  };
  for_each_other(comm, [&](int peer) {
    Buffer piece = is_in_place ? in[peer] : out[peer];
    if (!is_needed(piece)) {
      return;
    }
    if (is_in_place) {
      const Buffer kept = policy.repacks ? plan->scratch(piece.bytes(), byte_type())
                                         : plan->scratch(piece.count, *piece.type);
      plan->copy(std::exchange(piece, kept), kept);
    }
    plan->send(peer, piece);
  });
  if (!is_in_place && !comm.is_inter()) {
    plan->keep_own(out[comm.rank()], in[comm.rank()]);
  }
  for_each_other(comm, [&](int peer) {
    if (const Buffer piece = in[peer]; is_needed(piece)) {
      plan->receive(peer, piece);
    }
  });
  return plan;
}

Ref<Plan> neighbor_allgather(const Data& out, const Pieces& in, Comm& comm) {
  return exchange_with_neighbors([&](int /*index*/) { return out.checked(); }, in, comm);
}

Ref<Plan> neighbor_alltoall(const Pieces& out, const Pieces& in, Comm& comm) {
  return exchange_with_neighbors([&](int index) { return out[index]; }, in, comm);
}

}  // namespace minimpi
