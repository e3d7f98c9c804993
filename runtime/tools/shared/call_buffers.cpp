#include "tools/shared/call_buffers.hpp"

#include <algorithm>

#include "datatype/external.hpp"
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

bool is_used_alone(const Call& call, const BufferUse& use) {
  for (const auto [parameter, value] : call.arguments()) {
    if (parameter->kind == Kind::op && as_handle<MPI_Op>(value) == MPI_NO_OP &&
        use.access == BufferUse::Access::read) {
      return false;
    }
  }
  for (int position = 0; use.partners >> position != 0; ++position) {
    if ((use.partners >> position & 1) != 0 && call.value(position) != MPI_PROC_NULL) {
      return true;
    }
  }
  return use.partners == 0;
}

/// Null unless the pieces are for neighbours.
const std::vector<int>* neighbours_for(const BufferUse& use, const Comm* comm) {
  if (comm == nullptr || !comm->topology) {
    return nullptr;
  }
  return use.amount == Amount::sources        ? &comm->topology->sources
         : use.amount == Amount::destinations ? &comm->topology->destinations
                                              : nullptr;
}

Count count_pieces(const Call& call, const BufferUse& use, const Comm* comm) {
  switch (use.amount) {
    case Amount::peers:
      return comm->peer_count();
    case Amount::members:
      return comm->size();
    case Amount::sources:
    case Amount::destinations:
      return comm->topology ? std::ssize(*neighbours_for(use, comm)) : 0;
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

/// The part of a packed buffer that the call's other buffer takes, from the position on.
Buffer packed_piece(const Call& call, const BufferUse& use) {
  const Traits& traits = call.traits();
  const std::span parameters = traits.parameters();
  const auto position =
      std::ranges::find(parameters, Parameter::Direction::changed, &Parameter::direction);
  const std::intptr_t address = call.value(static_cast<int>(position - parameters.begin()));
  const Count first = position->is_wide ? *not_null(as_handle<const Count*>(address), "position")
                                        : *not_null(as_handle<const int*>(address), "position");
  const Buffer typed =
      piece_at(call, *std::ranges::max_element(traits.buffers(), {}, &BufferUse::datatype), 0);
  // Only the native form belongs to a communicator.
  const Count bytes = std::ranges::count(parameters, Kind::comm, &Parameter::kind) > 0
                          ? typed.bytes()
                          : external_bytes(typed);
  const Buffer whole = piece_at(call, use, 0);
  return whole.items(first, first >= 0 && bytes <= whole.count - first ? bytes : 0);
}

/// Throws for a wrong argument.
std::vector<Buffer> list_pieces(const Call& call, const BufferUse& use, const Comm* comm) {
  if (use.datatype == no_position) {
    return {packed_piece(call, use)};
  }
  const Count how_many = not_negative(count_pieces(call, use, comm), "the number of pieces");
  if (use.amount == Amount::own) {
    return {piece_at(call, use, comm->rank())};
  }
  const std::vector<int>* neighbours = neighbours_for(use, comm);
  if (neighbours == nullptr &&
      (use.count == no_position || !call.argument(use.count).parameter->is_array)) {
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
    if (neighbours != nullptr && (*neighbours)[index] == MPI_PROC_NULL) {
      piece.count = 0;
    }
  }
  return pieces;
}

/// Joins those that touch, as the columns of a matrix do. Those that overlap stay apart.
AddressRanges in_order(AddressRanges ranges) {
  std::ranges::sort(ranges);
  std::size_t kept = 0;
  for (const AddressRange& range : ranges) {
    if (kept > 0 && ranges[kept - 1].end == range.start) {
      ranges[kept - 1].end = range.end;
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
  return ranges;
}

}  // namespace

UsedBuffer find_buffer(const Call& call, const BufferUse& use) {
  const Traits& traits = call.traits();
  const Comm* comm = traits.is_collective ? find<Comm>(call.value(traits.comm)) : nullptr;
  const bool is_used = traits.is_collective
                           ? comm != nullptr && is_used_in_collective(call, use, *comm)
                           : is_used_alone(call, use);
  if (!is_used || call.argument(use.address).is_in_place()) {
    return {};
  }
  BufferUse::Access access = use.access;
  if (access == BufferUse::Access::from_root) {
    access = is_root(call, *comm) ? BufferUse::Access::read : BufferUse::Access::written;
  }
  BufferUse shape = use;
  if (const BufferUse& input = traits.buffers()[0]; call.argument(input.address).is_in_place()) {
    access = BufferUse::Access::updated;
    if (input.amount == Amount::members) {  // A reduce-scatter then has its whole operand here.
      shape = input;
      shape.address = use.address;
    }
  }
  try {
    return {access != BufferUse::Access::written, access != BufferUse::Access::read,
            list_pieces(call, shape, comm)};
  } catch (const Error&) {
    return {};
  }
}

std::optional<Buffer> attached_buffer(const Call& call) {
  const Position position = call.traits().attached;
  void* address = position != no_position ? as_handle<void*>(call.value(position)) : nullptr;
  if (address == nullptr || address == MPI_BUFFER_AUTOMATIC || call.value(position + 1) <= 0) {
    return std::nullopt;
  }
  return Buffer::of_bytes(address, call.value(position + 1));
}

Request* request_made_by(const Call& call) {
  for (const auto [parameter, value] : call.arguments()) {
    if (parameter->kind == Kind::request && parameter->direction == Parameter::Direction::result) {
      return find<Request>(*as_handle<const MPI_Request*>(value));
    }
  }
  return nullptr;
}

AddressRanges ranges_of(const Buffer& data, Count bytes) {
  AddressRanges ranges;
  if (bytes > 0) {
    data.for_each_run(0, bytes, [&](const std::byte* address, Count length) {
      ranges.push_back({handle_number(address), handle_number(address) + length});
    });
  }
  return in_order(std::move(ranges));
}

AddressRanges ranges_of(std::span<const Buffer> pieces) {
  AddressRanges ranges;
  for (const Buffer& piece : pieces) {
    std::ranges::copy(ranges_of(piece, piece.bytes()), std::back_inserter(ranges));
  }
  return in_order(std::move(ranges));
}

AddressRange hull_of(const Buffer& data) {
  const std::uintptr_t first = handle_number(data.base) + data.type->true_lb();
  if (data.bytes() == 0) {
    return {first, first};
  }
  const std::uintptr_t last =
      first + static_cast<std::uintptr_t>(data.count - 1) * data.type->extent();
  return {std::min(first, last), std::max(first, last) + data.type->true_extent()};
}

const Datatype* repeated_type(const Datatype& type, bool may_be_resized) {
  static constexpr std::array by_elements{MPI_COMBINER_DUP,           MPI_COMBINER_CONTIGUOUS,
                                          MPI_COMBINER_VECTOR,        MPI_COMBINER_INDEXED,
                                          MPI_COMBINER_INDEXED_BLOCK, MPI_COMBINER_SUBARRAY,
                                          MPI_COMBINER_DARRAY};
  const Datatype* inner = &type;
  while (inner->as_predefined() == nullptr) {
    const Recipe& recipe = inner->recipe();
    if (std::ranges::count(by_elements, recipe.combiner) == 0 &&
        (recipe.combiner != MPI_COMBINER_RESIZED || !may_be_resized)) {
      return nullptr;
    }
    inner = recipe.types[0].get();
  }
  return inner->as_predefined();
}

}  // namespace minimpi
