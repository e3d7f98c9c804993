// Where the bytes of a datatype lie: the form that commit flattens a type into.
//
// A layout is `count` rows, `stride` bytes apart. A row is either one run of bytes or a sequence
// of further layouts. Flattening merges runs that touch and loops that continue each other, so
// most types end as a single layout. Sequences are shared and never unrolled, so the size of a
// layout follows the type's description and not its number of elements.
#pragma once

#include <memory>
#include <vector>

#include "base/counts.hpp"

namespace minimpi {

struct Sequence;

/// A layout without the sequence that it may own, so that it is free to copy.
struct Rows {
  Count displacement = 0;
  Count count = 1;
  Count stride = 0;
  /// The bytes of data in one row.
  Count row_size = 0;
  /// Null if a row is one run.
  const Sequence* sequence = nullptr;

  [[nodiscard]] Count size() const { return count * row_size; }
  [[nodiscard]] bool is_one_run() const { return count == 1 && sequence == nullptr; }

  /// Makes these rows describe `times` copies of themselves, `distance` apart, if rows can.
  bool try_to_repeat(Count times, Count distance);
};

struct Layout {
  Rows rows;
  std::shared_ptr<const Sequence> owner;
};

struct Sequence {
  std::vector<Rows> parts;
  /// Where each part starts in the packed form, for seeking.
  std::vector<Count> starts;
  std::vector<std::shared_ptr<const Sequence>> owners;
};

Layout repeated(Layout layout, Count times, Count distance);

/// Joins layouts, one after the other.
class LayoutBuilder {
 public:
  void append(Layout layout, Count displacement);
  Layout finish() &&;

 private:
  Sequence sequence_;
  Count size_ = 0;
};

}  // namespace minimpi
