#include "tools/shared/call_buffers.hpp"

#include "objects/comm.hpp"
#include "objects/topology.hpp"

namespace minimpi {
namespace {

using Amount = BufferUse::Amount;

bool is_root(const Call& call, const Comm& comm) {
  return call.value(call.traits().root) == (comm.is_inter() ? MPI_ROOT : comm.rank());
}

bool is_used_in_collective(const Call& call, const BufferUse& use, const Comm& comm) {
  if (use.ranks != BufferUse::Ranks::all) {
    return use.ranks == BufferUse::Ranks::root ? is_root(call, comm) : comm.rank() != 0;
  }
  if (call.traits().root == no_position) {
    return true;
  }
  // Across an intercommunicator, the root's group has no data but the root's.
  const std::intptr_t root = call.value(call.traits().root);
  return root >= 0 || (root == MPI_ROOT && use.access == BufferUse::Access::from_root);
}

bool has_partner(const Call& call, const BufferUse& use) {
  for (int position = 0; use.partners >> position != 0; ++position) {
    if ((use.partners >> position & 1) != 0 && call.value(position) != MPI_PROC_NULL) {
      return true;
    }
  }
  return use.partners == 0;
}

Count count_pieces(const Call& call, const BufferUse& use, const Comm* comm) {
  switch (use.amount) {
    case Amount::peers:
      return comm->peer_count();
    case Amount::members:
      return comm->size();
    case Amount::sources:
      return comm->topology ? std::ssize(comm->topology->sources) : 0;
    case Amount::destinations:
      return comm->topology ? std::ssize(comm->topology->destinations) : 0;
    case Amount::partitions:
      return call.value(use.partitions);
    case Amount::count:
    case Amount::own:
      break;
  }
  return 1;
}

/// An argument, or an entry of it if it is an array.
Count number_at(const Call& call, Position position, Count index) {
  const Argument argument = call.argument(position);
  if (!argument.parameter->is_array) {
    return argument.value;
  }
  const Counts numbers = argument.parameter->is_wide
                             ? Counts(as_handle<const Count*>(argument.value), "an array")
                             : Counts(as_handle<const int*>(argument.value), "an array");
  return numbers[index];
}

Buffer piece_at(const Call& call, const BufferUse& use, Count index) {
  const Count count = use.count != no_position ? number_at(call, use.count, index) : 1;
  return {as_handle<void*>(call.value(use.address)), count,
          use.datatype != no_position
              ? as_handle<MPI_Datatype>(number_at(call, use.datatype, index))
              : MPI_BYTE};
}

/// Throws for a wrong argument.
std::vector<Buffer> list_pieces(const Call& call, const BufferUse& use, const Comm* comm) {
  const Count how_many = not_negative(count_pieces(call, use, comm), "the number of pieces");
  if (use.amount == Amount::own) {
    return {piece_at(call, use, comm->rank())};
  }
  if (use.count == no_position || !call.argument(use.count).parameter->is_array) {
    const Buffer first = piece_at(call, use, 0);
    return {first.items(0, checked_product(first.count, how_many))};
  }
  // With a datatype for each piece, displacements count bytes instead of items.
  const bool counts_bytes = call.argument(use.datatype).parameter->is_array;
  std::vector<Buffer> pieces;
  Count items_before = 0;
  for (Count index = 0; index < how_many; ++index) {
    Buffer& piece = pieces.emplace_back(piece_at(call, use, index));
    const Count place =
        use.displacements != no_position ? number_at(call, use.displacements, index) : items_before;
    piece.base =
        displaced(piece.base, checked_product(place, counts_bytes ? 1 : piece.type->extent()));
    items_before = checked_sum(items_before, piece.count);
  }
  return pieces;
}

}  // namespace

UsedBuffer find_buffer(const Call& call, const BufferUse& use) {
  const Traits& traits = call.traits();
  const Comm* comm = traits.is_collective ? find<Comm>(call.value(traits.comm)) : nullptr;
  const bool is_used = traits.is_collective
                           ? comm != nullptr && is_used_in_collective(call, use, *comm)
                           : has_partner(call, use);
  if (!is_used || call.argument(use.address).is_in_place()) {
    return {};
  }
  BufferUse::Access access = use.access;
  if (access == BufferUse::Access::from_root) {
    access = is_root(call, *comm) ? BufferUse::Access::read : BufferUse::Access::written;
  }
  try {
    return {access != BufferUse::Access::written, access != BufferUse::Access::read,
            list_pieces(call, use, comm)};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace minimpi
