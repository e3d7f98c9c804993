// A datatype as the standard defines it, a plain list of elements, and random types to go with it.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "datatype/calls.hpp"

namespace minimpi {

struct Model {
  struct Entry {
    const Datatype* basic;
    Count displacement;
  };

  std::vector<Entry> entries;
  std::vector<Count> lower_markers;
  std::vector<Count> upper_markers;
  /// Where each part that has data ends, with its padding.
  std::vector<Count> part_ends;

  void add(const Model& old, Count displacement, Count length = 1) {
    for (Count index = 0; index < length; ++index) {
      const Count shift = displacement + index * old.extent();
      for (const Entry& entry : old.entries) {
        entries.push_back({entry.basic, entry.displacement + shift});
      }
      if (!old.entries.empty()) {
        part_ends.push_back(old.lb() + old.extent() + shift);
      }
      if (!old.lower_markers.empty()) {
        lower_markers.push_back(old.lb() + shift);
        upper_markers.push_back(old.lb() + old.extent() + shift);
      }
    }
  }

  void set_bounds(Count lower, Count upper) {
    lower_markers = {lower};
    upper_markers = {upper};
  }

  /// The displacement of every byte of `count` items, in packed order.
  [[nodiscard]] std::vector<Count> bytes(Count count = 1, Count distance = 0) const {
    std::vector<Count> all;
    for (Count index = 0; index < count; ++index) {
      for (const Entry& entry : entries) {
        for (Count byte = 0; byte < entry.basic->size(); ++byte) {
          all.push_back(index * distance + entry.displacement + byte);
        }
      }
    }
    return all;
  }

  [[nodiscard]] Count true_lb() const {
    return entries.empty() ? 0 : std::ranges::min(entries, {}, &Entry::displacement).displacement;
  }

  [[nodiscard]] Count true_extent() const {
    Count upper = true_lb();
    for (const Entry& entry : entries) {
      upper = std::max(upper, entry.displacement + entry.basic->size());
    }
    return upper - true_lb();
  }

  [[nodiscard]] Count lb() const {
    return lower_markers.empty() ? true_lb() : std::ranges::min(lower_markers);
  }

  [[nodiscard]] Count extent() const {
    Count alignment = 1;
    for (const Entry& entry : entries) {
      alignment = std::max(alignment, entry.basic->size());
    }
    if (!upper_markers.empty()) {
      return std::ranges::max(upper_markers) - lb();
    }
    return round_up(part_ends.empty() ? true_extent() : std::ranges::max(part_ends) - lb(),
                    alignment);
  }
};

struct Sample {
  Ref<Datatype> type;
  Model model;
};

class Sampler {
 public:
  explicit Sampler(unsigned seed) : random_(seed) {}

  int between(Count low, Count high) {
    return static_cast<int>(std::uniform_int_distribution(low, high)(random_));
  }

  Sample sample(int depth) {
    switch (depth == 0 ? 0 : between(1, 9)) {
      case 0:
        return predefined();
      case 1:
      case 2:
        return vector(sample(depth - 1));
      case 3:
      case 4:
        return indexed(sample(depth - 1));
      case 5:
      case 6:
        return structure(depth);
      case 7:
        return resized(sample(depth - 1));
      case 8:
        return subarray(sample(depth - 1));
      default:
        return darray(sample(depth - 1));
    }
  }

 private:
  using Numbers = std::vector<int>;

  static Counts counts(const Numbers& numbers) { return {numbers.data(), "numbers"}; }
  Form form() { return between(0, 1) == 0 ? Form::classic : Form::large; }
  int length() { return between(0, 11) == 0 ? 0 : between(1, 3); }

  Numbers several(int count, auto draw) {
    Numbers numbers(count);
    std::ranges::generate(numbers, draw);
    return numbers;
  }

  Sample predefined() {
    const auto basic = [](MPI_Datatype handle) { return &predefined_type(handle); };
    const std::vector handles{MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_SHORT_INT};
    Datatype* type = basic(handles[between(0, 4)]);
    Sample made{type, {}};
    made.model.entries = {{type, 0}};
    if (type == basic(MPI_SHORT_INT)) {
      made.model.entries = {{basic(MPI_SHORT), 0}, {basic(MPI_INT), 4}};
    }
    return made;
  }

  Sample vector(const Sample& old) {
    const int count = length();
    const int items = length();
    const int way = between(0, 2);
    const int stride = way == 0 ? between(-40, 40) : between(-4, 4);
    Sample made;
    if (way == 2) {
      made.type = type_contiguous(count, *old.type, form());
      made.model.add(old.model, 0, count);
      return made;
    }
    made.type =
        (way == 0 ? type_create_hvector : type_vector)(count, items, stride, *old.type, form());
    for (Count index = 0; index < count; ++index) {
      made.model.add(old.model, index * stride * (way == 0 ? 1 : old.model.extent()), items);
    }
    return made;
  }

  Sample indexed(const Sample& old) {
    const bool in_bytes = between(0, 1) == 0;
    const int count = length();
    const Numbers places = several(count, [&] { return between(-4, 6) * (in_bytes ? 4 : 1); });
    Numbers lengths = several(count, [&] { return length(); });
    Sample made;
    if (between(0, 1) == 0) {
      const auto create = in_bytes ? type_create_hindexed : type_indexed;
      made.type = create(count, counts(lengths), counts(places), *old.type, form());
    } else {
      const int items = length();
      lengths.assign(count, items);
      const auto create = in_bytes ? type_create_hindexed_block : type_create_indexed_block;
      made.type = create(count, items, counts(places), *old.type, form());
    }
    for (int index = 0; index < count; ++index) {
      made.model.add(old.model, places[index] * (in_bytes ? 1 : old.model.extent()),
                     lengths[index]);
    }
    return made;
  }

  Sample structure(int depth) {
    const int count = length();
    const Numbers lengths = several(count, [&] { return length(); });
    const Numbers places = several(count, [&] { return between(-30, 60); });
    std::vector<MPI_Datatype> types;
    Sample made;
    for (int index = 0; index < count; ++index) {
      const Sample field = sample(between(0, depth - 1));
      types.push_back(publish<MPI_Datatype>(field.type.get()));
      made.model.add(field.model, places[index], lengths[index]);
    }
    made.type = type_create_struct(count, counts(lengths), counts(places), types.data(), form());
    for (MPI_Datatype& handle : types) {
      free_handle<Datatype>(handle);
    }
    return made;
  }

  Sample resized(Sample old) {
    const Count lb = between(-8, 8);
    const Count extent = between(0, 2) == 0 ? old.type->size() : between(-16, 40);
    old.model.set_bounds(lb, lb + extent);
    return {duplicate_type(*type_create_resized(*old.type, lb, extent, form())), old.model};
  }

  /// The cells of an array for which `owns(dimension, coordinate)` holds in every dimension.
  static Model cells(const Model& old, const Numbers& sizes, int order, auto owns) {
    const int dimensions = static_cast<int>(sizes.size());
    const int total = std::accumulate(sizes.begin(), sizes.end(), 1, std::multiplies());
    Model model;
    for (int cell = 0; cell < total; ++cell) {
      bool is_owned = true;
      for (int step = 0, rest = cell; step < dimensions; ++step) {
        const int dimension = order == MPI_ORDER_C ? dimensions - 1 - step : step;
        is_owned = is_owned && owns(dimension, rest % sizes[dimension]);
        rest /= sizes[dimension];
      }
      model.add(old, cell * old.extent(), is_owned ? 1 : 0);
    }
    model.set_bounds(0, total * old.extent());
    return model;
  }

  Sample subarray(const Sample& old) {
    const int dimensions = between(1, 3);
    const int order = between(0, 1) == 0 ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    const Numbers lengths = several(dimensions, [&] { return std::min(length(), 2); });
    const Numbers starts = several(dimensions, [&] { return between(0, 1); });
    Numbers sizes;
    for (int index = 0; index < dimensions; ++index) {
      sizes.push_back(std::max(1, starts[index] + lengths[index] + between(0, 1)));
    }
    return {type_create_subarray(dimensions, counts(sizes), counts(lengths), counts(starts), order,
                                 *old.type, form()),
            cells(old.model, sizes, order, [&](int dimension, int at) {
              return at >= starts[dimension] && at < starts[dimension] + lengths[dimension];
            })};
  }

  Sample darray(const Sample& old) {
    const int order = between(0, 1) == 0 ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    const Numbers sizes = several(2, [&] { return between(1, 7); });
    const Numbers ways =
        several(2, [&] { return between(MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_CYCLIC); });
    Numbers grid;
    Numbers lengths;
    Numbers arguments;
    for (int index = 0; index < 2; ++index) {
      grid.push_back(ways[index] == MPI_DISTRIBUTE_NONE ? 1 : between(1, 3));
      const int extra = between(0, 2);
      const Count share = divide_up(sizes[index], grid[index]);
      lengths.push_back(extra + static_cast<int>(ways[index] == MPI_DISTRIBUTE_CYCLIC ? 1 : share));
      arguments.push_back(extra == 0 ? MPI_DISTRIBUTE_DFLT_DARG : lengths[index]);
    }
    const int rank = between(0, grid[0] * grid[1] - 1);
    const Numbers place{rank / grid[1], rank % grid[1]};
    return {type_create_darray(grid[0] * grid[1], rank, 2, counts(sizes), ways.data(),
                               arguments.data(), grid.data(), order, *old.type, form()),
            cells(old.model, sizes, order, [&](int dimension, int at) {
              return at / lengths[dimension] % grid[dimension] == place[dimension];
            })};
  }

  std::mt19937 random_;
};

}  // namespace minimpi
