// The type constructors. Each checks its arguments, writes them down, and makes a type map.

#include <algorithm>

#include "datatype/calls.hpp"

namespace minimpi {
namespace {

using Numbers = std::vector<Count>;

/// Sorts arguments into a recipe: the _c forms keep counts and byte distances as large counts.
class Arguments {
 public:
  Arguments(int combiner, Form form) : recipe_{combiner}, is_large_(form == Form::large) {}

  Arguments& integers(std::span<const int> values) { return add(recipe_.integers, values); }
  Arguments& integer(int value) { return integers({&value, 1}); }

  Arguments& counts(const Numbers& values) {
    return is_large_ ? add(recipe_.large_counts, values) : add(recipe_.integers, values);
  }

  Arguments& addresses(const Numbers& values) {
    return add(is_large_ ? recipe_.large_counts : recipe_.addresses, values);
  }

  Ref<Datatype> make_type(TypeMap map, std::vector<Ref<Datatype>> old_types) {
    auto type = make<Datatype>(std::move(map));
    recipe_.types = std::move(old_types);
    type->set_recipe(std::move(recipe_));
    return type;
  }

 private:
  template <class List, class Values>
  Arguments& add(List& list, const Values& values) {
    list.insert(list.end(), values.begin(), values.end());
    return *this;
  }

  Recipe recipe_;
  bool is_large_;
};

Numbers block_lengths(Counts given, Count count) {
  Numbers lengths = given.first(count);
  for (Count index = 0; index < count; ++index) {
    if (lengths[index] < 0) {
      fail(MPI_ERR_COUNT, "array_of_blocklengths[", index, "] is ", lengths[index],
           "; it must be 0 or more");
    }
  }
  return lengths;
}

/// Blocks of `old` at displacements that count in `unit` bytes.
TypeMap indexed_map(const Numbers& lengths, const Numbers& displacements, Count unit,
                    Datatype& old) {
  TypeMap map;
  map.blocks.reserve(lengths.size());
  for (std::size_t index = 0; index < lengths.size(); ++index) {
    map.blocks.push_back({checked_product(displacements[index], unit), lengths[index], &old});
  }
  return map;
}

/// The indices to take along one dimension of an array: blocks of `length`, the first at `start`
/// and the rest `period` apart, as far as they are below `size`.
struct Selection {
  Count size;
  Count start;
  Count length;
  Count period;
};

/// The selected items of a row of `item`, with the bounds of the whole row.
TypeMap select(const Selection& selection, const Ref<Datatype>& item) {
  const auto [size, start, length, period] = selection;
  const Count extent = item->extent();
  TypeMap row{.blocks = {}, .bounds = Bounds{0, checked_product(size, extent)}};
  const Count whole_blocks = length <= size - start ? (size - start - length) / period + 1 : 0;
  if (whole_blocks > 0) {
    TypeMap blocks{{{0, length, item}}, whole_blocks, std::min(period, size) * extent};
    row.blocks.push_back({start * extent, 1, make<Datatype>(std::move(blocks))});
  }
  const Count rest = checked_sum(start, checked_product(whole_blocks, period));
  row.blocks.push_back({std::min(rest, size) * extent, std::max<Count>(size - rest, 0), item});
  return row;
}

TypeMap array_map(std::vector<Selection> selections, int order, Datatype& old) {
  if (order == MPI_ORDER_C) {
    std::ranges::reverse(selections);
  } else if (order != MPI_ORDER_FORTRAN) {
    fail(MPI_ERR_ARG, "the order is ", order, "; it must be MPI_ORDER_C or MPI_ORDER_FORTRAN");
  }
  TypeMap map = select(selections.front(), &old);
  for (const Selection& selection : std::span(selections).subspan(1)) {
    map = select(selection, make<Datatype>(std::move(map)));
  }
  return map;
}

Count positive(Count value, const std::string& name, int code = MPI_ERR_ARG) {
  if (value < 1) {
    fail(code, name, " is ", value, "; it must be 1 or more");
  }
  return value;
}

Count within(Count value, Count most, const std::string& name) {
  if (value < 0 || value > most) {
    fail(MPI_ERR_ARG, name, " is ", value, "; it must be from 0 to ", most);
  }
  return value;
}

/// The length of the blocks in which one dimension is dealt out.
Count dealt_length(int dimension, Count size, int distribution, int length, int processes) {
  const bool is_default = length == MPI_DISTRIBUTE_DFLT_DARG;
  const std::string name = text("array_of_dargs[", dimension, "]");
  const Count share = size / processes + (size % processes > 0 ? 1 : 0);
  switch (distribution) {
    case MPI_DISTRIBUTE_NONE:
      return size;
    case MPI_DISTRIBUTE_CYCLIC:
      return is_default ? 1 : positive(length, name);
    case MPI_DISTRIBUTE_BLOCK:
      if (!is_default && length < share) {
        fail(MPI_ERR_ARG, name, " is ", length, "; for ", processes, " blocks to cover ", size,
             " items it must be ", share, " or more");
      }
      return is_default ? share : length;
    default:
      fail(MPI_ERR_ARG, "array_of_distribs[", dimension, "] is ", distribution,
           "; it must be MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC or MPI_DISTRIBUTE_NONE");
  }
}

void check_grid(std::span<const int> grid, int size) {
  Count processes = 1;
  for (std::size_t index = 0; index < grid.size() && processes <= size; ++index) {
    processes *= positive(grid[index], text("array_of_psizes[", index, "]"));
  }
  if (processes != size) {
    fail(MPI_ERR_ARG, "the product of array_of_psizes must equal the size, which is ", size);
  }
}

}  // namespace

Ref<Datatype> type_contiguous(Count count, Datatype& old, Form form) {
  return Arguments(MPI_COMBINER_CONTIGUOUS, form)
      .counts({count})
      .make_type({{{0, count, &old}}}, {&old});
}

Ref<Datatype> type_vector(Count count, Count length, Count stride, Datatype& old, Form form) {
  return Arguments(MPI_COMBINER_VECTOR, form)
      .counts({count, length, stride})
      .make_type({{{0, length, &old}}, count, checked_product(stride, old.extent())}, {&old});
}

Ref<Datatype> type_create_hvector(Count count, Count length, Count stride, Datatype& old,
                                  Form form) {
  return Arguments(MPI_COMBINER_HVECTOR, form)
      .counts({count, length})
      .addresses({stride})
      .make_type({{{0, length, &old}}, count, stride}, {&old});
}

Ref<Datatype> type_indexed(Count count, Counts lengths, Counts displacements, Datatype& old,
                           Form form) {
  const Numbers items = block_lengths(lengths, count);
  const Numbers places = displacements.first(count);
  return Arguments(MPI_COMBINER_INDEXED, form)
      .counts({count})
      .counts(items)
      .counts(places)
      .make_type(indexed_map(items, places, old.extent(), old), {&old});
}

Ref<Datatype> type_create_hindexed(Count count, Counts lengths, Counts displacements, Datatype& old,
                                   Form form) {
  const Numbers items = block_lengths(lengths, count);
  const Numbers places = displacements.first(count);
  return Arguments(MPI_COMBINER_HINDEXED, form)
      .counts({count})
      .counts(items)
      .addresses(places)
      .make_type(indexed_map(items, places, 1, old), {&old});
}

Ref<Datatype> type_create_indexed_block(Count count, Count length, Counts displacements,
                                        Datatype& old, Form form) {
  const Numbers places = displacements.first(count);
  return Arguments(MPI_COMBINER_INDEXED_BLOCK, form)
      .counts({count, length})
      .counts(places)
      .make_type(indexed_map(Numbers(count, length), places, old.extent(), old), {&old});
}

Ref<Datatype> type_create_hindexed_block(Count count, Count length, Counts displacements,
                                         Datatype& old, Form form) {
  const Numbers places = displacements.first(count);
  return Arguments(MPI_COMBINER_HINDEXED_BLOCK, form)
      .counts({count, length})
      .addresses(places)
      .make_type(indexed_map(Numbers(count, length), places, 1, old), {&old});
}

Ref<Datatype> type_create_struct(Count count, Counts lengths, Counts displacements,
                                 const MPI_Datatype* types, Form form) {
  const Numbers items = block_lengths(lengths, count);
  const Numbers places = displacements.first(count);
  TypeMap map;
  std::vector<Ref<Datatype>> old_types;
  for (Count index = 0; index < count; ++index) {
    old_types.emplace_back(&lookup<Datatype>(not_null(types, "array_of_types")[index]));
    map.blocks.push_back({places[index], items[index], old_types.back()});
  }
  return Arguments(MPI_COMBINER_STRUCT, form)
      .counts({count})
      .counts(items)
      .addresses(places)
      .make_type(std::move(map), std::move(old_types));
}

Ref<Datatype> type_create_subarray(int dimensions, Counts sizes, Counts subsizes, Counts starts,
                                   int order, Datatype& old, Form form) {
  positive(dimensions, "ndims", MPI_ERR_DIMS);
  std::vector<Selection> selections;
  for (int index = 0; index < dimensions; ++index) {
    const Count size = positive(sizes[index], text("array_of_sizes[", index, "]"));
    const Count length = within(subsizes[index], size, text("array_of_subsizes[", index, "]"));
    const Count start = within(starts[index], size - length, text("array_of_starts[", index, "]"));
    selections.push_back({size, start, length, size + 1});
  }
  return Arguments(MPI_COMBINER_SUBARRAY, form)
      .integer(dimensions)
      .counts(sizes.first(dimensions))
      .counts(subsizes.first(dimensions))
      .counts(starts.first(dimensions))
      .integer(order)
      .make_type(array_map(selections, order, old), {&old});
}

Ref<Datatype> type_create_darray(int size, int rank, int dimensions, Counts sizes,
                                 const int* distributions, const int* block_lengths,
                                 const int* grid, int order, Datatype& old, Form form) {
  positive(dimensions, "ndims", MPI_ERR_DIMS);
  if (positive(size, "the size") <= rank || rank < 0) {
    fail(MPI_ERR_RANK, "the rank is ", rank, "; it must be from 0 to ", size - 1);
  }
  const std::span ways = array_of(distributions, dimensions, "array_of_distribs");
  const std::span lengths = array_of(block_lengths, dimensions, "array_of_dargs");
  const std::span processes = array_of(grid, dimensions, "array_of_psizes");
  check_grid(processes, size);
  std::vector<Selection> selections;
  // The grid of processes is in row-major order, whatever the order of the array.
  int ranks_per_step = size;
  for (int index = 0; index < dimensions; ++index) {
    ranks_per_step /= processes[index];
    const Count coordinate = rank / ranks_per_step % processes[index];
    const Count items = positive(sizes[index], text("array_of_gsizes[", index, "]"));
    const Count length = dealt_length(index, items, ways[index], lengths[index], processes[index]);
    const Count period = checked_product(length, processes[index]);
    selections.push_back({items, coordinate * length, length, period});
  }
  return Arguments(MPI_COMBINER_DARRAY, form)
      .integer(size)
      .integer(rank)
      .integer(dimensions)
      .counts(sizes.first(dimensions))
      .integers(ways)
      .integers(lengths)
      .integers(processes)
      .integer(order)
      .make_type(array_map(selections, order, old), {&old});
}

Ref<Datatype> type_create_resized(Datatype& old, Count lb, Count extent, Form form) {
  TypeMap map{.blocks = {{0, 1, &old}}, .bounds = Bounds{lb, checked_sum(lb, extent)}};
  return Arguments(MPI_COMBINER_RESIZED, form)
      .addresses({lb, extent})
      .make_type(std::move(map), {&old});
}

}  // namespace minimpi
