// Each function makes the plan of one collective, for run_blocking() and its relatives.
#pragma once

#include <type_traits>
#include <vector>

#include "collective/arguments.hpp"
#include "collective/plan.hpp"

namespace minimpi {

Ref<Plan> barrier(Comm& comm);
Ref<Plan> broadcast(const Data& data, int root, Comm& comm);
Ref<Plan> gather(const Data& out, const Pieces& in, int root, Comm& comm);
Ref<Plan> scatter(const Pieces& out, const Data& in, int root, Comm& comm);
Ref<Plan> allgather(const Data& out, const Pieces& in, Comm& comm);
Ref<Plan> alltoall(const Pieces& out, const Pieces& in, Comm& comm);
Ref<Plan> neighbor_allgather(const Data& out, const Pieces& in, Comm& comm);
Ref<Plan> neighbor_alltoall(const Pieces& out, const Pieces& in, Comm& comm);

Ref<Plan> reduce(const Operands& operands, int root, Comm& comm);
Ref<Plan> allreduce(const Operands& operands, Comm& comm);
Ref<Plan> scan(const Operands& operands, Comm& comm);
Ref<Plan> exscan(const Operands& operands, Comm& comm);
Ref<Plan> reduce_scatter_block(const Operands& operands, Comm& comm);
Ref<Plan> reduce_scatter(const void* send, void* receive, Counts counts, MPI_Datatype type,
                         MPI_Op op, Comm& comm);

/// These go through the communicator's board where they can.
void blocking_barrier(Comm& comm);
void blocking_allreduce(const Operands& operands, Comm& comm);
void blocking_reduce(const Operands& operands, int root, Comm& comm);

/// Adds the steps that pass `data` from the root to all of an intracommunicator.
void spread(Plan& plan, const Buffer& data, int root);

// For the library's own agreements.

template <class Value>
  requires std::is_trivially_copyable_v<Value>
Value broadcast_value(Value value, int root, Comm& comm) {
  run_blocking(broadcast({&value, sizeof(Value), MPI_BYTE}, root, comm));
  return value;
}

/// For a vector or string whose length only the root knows.
template <class Items>
Items broadcast_items(Items items, int root, Comm& comm) {
  items.resize(broadcast_value(items.size(), root, comm));
  const auto bytes = static_cast<Count>(items.size() * sizeof(items[0]));
  run_blocking(broadcast({items.data(), bytes, MPI_BYTE}, root, comm));
  return items;
}

template <class Value>
  requires std::is_trivially_copyable_v<Value>
std::vector<Value> allgather_value(const Value& value, Comm& comm) {
  std::vector<Value> all(comm.peer_count());
  run_blocking(
      allgather({&value, sizeof(Value), MPI_BYTE}, {all.data(), sizeof(Value), MPI_BYTE}, comm));
  return all;
}

}  // namespace minimpi
