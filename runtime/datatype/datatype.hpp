// A datatype: which elements make up one item, and where they lie.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/counts.hpp"
#include "base/object.hpp"
#include "datatype/format.hpp"
#include "datatype/layout.hpp"

namespace minimpi {

class Datatype;

/// `length` items of `type`, side by side.
struct Block {
  Count displacement;
  Count length;
  Ref<Datatype> type;
};

struct Bounds {
  Count lower = 0;
  Count upper = 0;
};

/// What every constructor comes down to: a list of blocks, repeated at a stride.
struct TypeMap {
  std::vector<Block> blocks;
  Count repeats = 1;
  Count stride = 0;
  /// Replaces the bounds that follow from the blocks.
  std::optional<Bounds> bounds = std::nullopt;
};

/// The constructor's arguments, as MPI_Type_get_contents gives them back.
struct Recipe {
  int combiner = MPI_COMBINER_NAMED;
  std::vector<int> integers = {};
  std::vector<MPI_Aint> addresses = {};
  std::vector<Count> large_counts = {};
  std::vector<Ref<Datatype>> types = {};
};

/// A predefined type that is not a pair.
struct Element {
  Format format;
  std::uint8_t size;
  std::uint8_t external_size;
};

class Datatype : public NamedObject {
 public:
  static constexpr Kind kind = Kind::datatype;
  /// Types are walked by recursion; this many levels fit a thread's stack.
  static constexpr int deepest_nesting = 10000;

  explicit Datatype(Element element);
  /// A predefined pair.
  Datatype(TypeMap map, Format format);
  explicit Datatype(TypeMap map);

  [[nodiscard]] Count size() const { return size_; }
  [[nodiscard]] Count lb() const { return lb_; }
  [[nodiscard]] Count extent() const { return extent_; }
  [[nodiscard]] Count true_lb() const { return true_lb_; }
  [[nodiscard]] Count true_extent() const { return true_extent_; }
  /// The basic elements in one item. A pair has two.
  [[nodiscard]] Count elements() const { return elements_; }
  /// The size of one item in external32.
  [[nodiscard]] Count external_size() const { return external_size_; }
  [[nodiscard]] Count alignment() const { return alignment_; }

  void commit();
  [[nodiscard]] bool is_committed() const { return is_committed_; }
  /// Whether `count` items are one run of bytes, from true_lb. False until the commit.
  [[nodiscard]] bool is_one_run(Count count) const { return count <= most_in_one_run_; }
  /// Whether any number of items is.
  [[nodiscard]] bool is_dense() const { return is_one_run(any_number); }
  /// The layout of one item of a committed type.
  [[nodiscard]] const Rows& rows() const { return layout_.rows; }

  /// The one predefined type that all the data is made of, a pair counting as one; or null.
  [[nodiscard]] const Datatype* sole_predefined() const { return sole_predefined_; }
  /// The same, but a pair counts as its two elements.
  [[nodiscard]] const Datatype* sole_element() const { return sole_element_; }
  /// Itself if predefined, the predefined type behind a duplicate or a Fortran kind, or null.
  [[nodiscard]] const Datatype* as_predefined() const { return as_predefined_; }
  /// The format of as_predefined().
  [[nodiscard]] Format format() const { return format_; }
  /// False for predefined types, and for those of MPI_Type_create_f90_*.
  [[nodiscard]] bool is_freeable() const;

  /// Has no blocks for a basic element. Blocks without data are left out.
  [[nodiscard]] const TypeMap& map() const { return map_; }
  [[nodiscard]] const Recipe& recipe() const;
  void set_recipe(Recipe recipe);

  /// A type that acts as `original` does, even in reductions.
  static Ref<Datatype> alias_of(Datatype& original, Recipe recipe);

 private:
  static constexpr Count any_number = std::numeric_limits<Count>::max();

  void measure_bounds();
  void measure_data();
  const Layout& flatten();

  // What every message reads comes first.
  Count size_ = 0;
  Count most_in_one_run_ = -1;
  Count true_lb_ = 0;
  Count extent_ = 0;
  Format format_ = Format::none;
  bool is_committed_ = false;
  bool is_flattened_ = false;
  int depth_ = 0;

  Count lb_ = 0;
  Count true_extent_ = 0;
  Count elements_ = 0;
  Count external_size_ = 0;
  Count alignment_ = 1;
  const Datatype* sole_predefined_ = nullptr;
  const Datatype* sole_element_ = nullptr;
  const Datatype* as_predefined_ = nullptr;
  TypeMap map_;
  Layout layout_;
  std::unique_ptr<Recipe> recipe_;
};

/// Makes the predefined types. Called once.
void define_datatypes();

inline Datatype& predefined_type(MPI_Datatype handle) {
  return lookup<Datatype>(handle);
}

inline Datatype& byte_type() {
  return predefined_type(MPI_BYTE);
}

Ref<Datatype> duplicate_type(Datatype& original);

/// "MPI_INT", the name that the program gave it, or "a derived datatype".
std::string describe_type(const Datatype& type);

[[noreturn]] void fail_too_large();

/// Arithmetic on sizes and displacements, which refuses to overflow.
inline Count checked_sum(Count left, Count right) {
  Count sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) [[unlikely]] {
    fail_too_large();
  }
  return sum;
}

inline Count checked_product(Count left, Count right) {
  Count product = 0;
  if (__builtin_mul_overflow(left, right, &product)) [[unlikely]] {
    fail_too_large();
  }
  return product;
}

/// A type in a form that another process can rebuild, committed, with deserialize().
std::vector<std::byte> serialize(const Datatype& type);
Ref<Datatype> deserialize(std::span<const std::byte> bytes);

}  // namespace minimpi
