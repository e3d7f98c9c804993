#include "datatype/datatype.hpp"

#include <algorithm>

namespace minimpi {
namespace {

Count width_of(Bounds bounds) {
  return checked_sum(bounds.upper, checked_product(bounds.lower, -1));
}

/// The bounds of `times` copies, the first at `displacement` and the rest `distance` apart.
Bounds spread(Bounds one, Count displacement, Count times, Count distance) {
  const Count last = checked_sum(displacement, checked_product(times - 1, distance));
  return {checked_sum(one.lower, std::min(displacement, last)),
          checked_sum(one.upper, std::max(displacement, last))};
}

/// The bounds around all that `bounds_of(type)` gives for the blocks of a map.
template <class BoundsOf>
std::optional<Bounds> enclose(const TypeMap& map, BoundsOf bounds_of) {
  std::optional<Bounds> all;
  for (const Block& block : map.blocks) {
    const std::optional<Bounds> one = bounds_of(*block.type);
    if (one && block.length > 0) {
      const Bounds own = spread(*one, block.displacement, block.length, block.type->extent());
      const Bounds others = all.value_or(own);
      all = {std::min(others.lower, own.lower), std::max(others.upper, own.upper)};
    }
  }
  if (!all || map.repeats == 0) {
    return std::nullopt;
  }
  return spread(*all, 0, map.repeats, map.stride);
}

Count total(const TypeMap& map, Count (Datatype::*amount)() const) {
  Count sum = 0;
  for (const Block& block : map.blocks) {
    sum = checked_sum(sum, checked_product(block.length, (*block.type.*amount)()));
  }
  return checked_product(sum, map.repeats);
}

/// What `part` gives for every block of a map, if that is always the same; else null.
const Datatype* shared_by_all(const TypeMap& map, const Datatype* (Datatype::*part)() const) {
  const Datatype* first = map.blocks.empty() ? nullptr : (*map.blocks.front().type.*part)();
  const auto agrees = [&](const Block& block) { return (*block.type.*part)() == first; };
  return std::ranges::all_of(map.blocks, agrees) ? first : nullptr;
}

}  // namespace

Datatype::Datatype(Element element)
    : size_(element.size),
      most_in_one_run_(any_number),
      extent_(element.size),
      format_(element.format),
      is_committed_(true),
      is_flattened_(true),
      true_extent_(element.size),
      elements_(1),
      external_size_(element.external_size),
      alignment_(is_complex(element.format) ? element.size / 2 : element.size),
      sole_predefined_(this),
      sole_element_(this),
      as_predefined_(this),
      layout_{{.row_size = element.size}, nullptr} {}

Datatype::Datatype(TypeMap map, Format format) : Datatype(std::move(map)) {
  format_ = format;
  sole_predefined_ = this;
  as_predefined_ = this;
  commit();
}

Datatype::Datatype(TypeMap map) : map_(std::move(map)) {
  for (const Block& block : map_.blocks) {
    depth_ = std::max(depth_, block.type->depth_ + 1);
  }
  if (depth_ > deepest_nesting) {
    fail(MPI_ERR_TYPE, "the limit of ", deepest_nesting,
         " datatypes nested in one another is reached");
  }
  // Bounds that were set stay in force in every type built on them, even around no data.
  if (!map_.bounds) {
    map_.bounds = enclose(map_, [](const Datatype& type) { return type.map_.bounds; });
  }
  // Even an empty type says what it would be made of, so that it can be accumulated.
  sole_predefined_ = shared_by_all(map_, &Datatype::sole_predefined);
  std::erase_if(map_.blocks, [&](const Block& block) {
    return map_.repeats == 0 || block.length == 0 || block.type->size() == 0;
  });
  measure_data();
  measure_bounds();
}

void Datatype::measure_data() {
  size_ = total(map_, &Datatype::size);
  elements_ = total(map_, &Datatype::elements);
  external_size_ = total(map_, &Datatype::external_size);
  sole_element_ = shared_by_all(map_, &Datatype::sole_element);
  if (size_ > 0) {
    sole_predefined_ = shared_by_all(map_, &Datatype::sole_predefined);
  }
  for (const Block& block : map_.blocks) {
    alignment_ = std::max(alignment_, block.type->alignment_);
  }
}

void Datatype::measure_bounds() {
  const auto data_of = [](const Datatype& type) {
    return Bounds{type.true_lb_, type.true_lb_ + type.true_extent_};
  };
  const Bounds data = enclose(map_, data_of).value_or(Bounds{});
  true_lb_ = data.lower;
  true_extent_ = width_of(data);
  // Without set bounds, an item is padded as a compiler pads a struct. A part at an unaligned
  // displacement keeps its own padding, as in other MPIs; the standard's formula would cut it.
  const auto padded = [](const Datatype& type) {
    return Bounds{type.lb_, type.lb_ + type.extent_};
  };
  Bounds bounds = map_.bounds ? *map_.bounds : enclose(map_, padded).value_or(Bounds{});
  if (!map_.bounds) {
    const Count padding = (alignment_ - width_of(bounds) % alignment_) % alignment_;
    bounds.upper = checked_sum(bounds.upper, padding);
  }
  lb_ = bounds.lower;
  extent_ = width_of(bounds);
}

const Layout& Datatype::flatten() {
  if (!is_flattened_) {
    LayoutBuilder builder;
    for (const Block& block : map_.blocks) {
      const Layout& item = block.type->flatten();
      builder.append(repeated(item, block.length, block.type->extent_), block.displacement);
    }
    layout_ = repeated(std::move(builder).finish(), map_.repeats, map_.stride);
    is_flattened_ = true;
  }
  return layout_;
}

void Datatype::commit() {
  const bool is_one_run = flatten().rows.is_one_run();
  if (size_ == 0 || (is_one_run && extent_ == size_)) {
    most_in_one_run_ = any_number;
  } else {
    most_in_one_run_ = is_one_run ? 1 : 0;
  }
  is_committed_ = true;
}

bool Datatype::is_freeable() const {
  const int combiner = recipe().combiner;
  return !is_predefined() && combiner != MPI_COMBINER_F90_INTEGER &&
         combiner != MPI_COMBINER_F90_REAL && combiner != MPI_COMBINER_F90_COMPLEX;
}

const Recipe& Datatype::recipe() const {
  static const Recipe named;
  return recipe_ ? *recipe_ : named;
}

void Datatype::set_recipe(Recipe recipe) {
  recipe_ = std::make_unique<Recipe>(std::move(recipe));
}

Ref<Datatype> Datatype::alias_of(Datatype& original, Recipe recipe) {
  auto alias = make<Datatype>(TypeMap{{{0, 1, &original}}});
  alias->set_recipe(std::move(recipe));
  alias->as_predefined_ = original.as_predefined_;
  alias->format_ = original.format_;
  if (original.is_committed_) {
    alias->commit();
  }
  return alias;
}

Ref<Datatype> duplicate_type(Datatype& original) {
  return Datatype::alias_of(original, {.combiner = MPI_COMBINER_DUP, .types = {&original}});
}

std::string describe_type(const Datatype& type) {
  return type.name.empty() ? "a derived datatype" : type.name;
}

void fail_too_large() {
  fail(MPI_ERR_COUNT, "the data would span more than the limit of ",
       std::numeric_limits<Count>::max(), " bytes");
}

}  // namespace minimpi
