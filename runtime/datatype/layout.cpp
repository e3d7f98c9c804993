#include "datatype/layout.hpp"

#include <utility>

namespace minimpi {
namespace {

Layout one_row_of(Sequence sequence, Count size) {
  auto owner = std::make_shared<const Sequence>(std::move(sequence));
  return {{.row_size = size, .sequence = owner.get()}, owner};
}

}  // namespace

bool Rows::try_to_repeat(Count times, Count distance) {
  Count period = 0;
  if (times == 0 || row_size == 0) {
    *this = {};
  } else if (is_one_run() && distance == row_size) {
    row_size *= times;
  } else if (count == 1) {
    count = times;
    stride = distance;
  } else if (times == 1 ||
             (!__builtin_mul_overflow(count, stride, &period) && period == distance)) {
    count *= times;
  } else {
    return false;
  }
  return true;
}

Layout repeated(Layout layout, Count times, Count distance) {
  if (!layout.rows.try_to_repeat(times, distance)) {
    layout = one_row_of({{layout.rows}, {0}, {layout.owner}}, layout.rows.size());
    layout.rows.try_to_repeat(times, distance);
  }
  return layout;
}

void LayoutBuilder::append(Layout layout, Count displacement) {
  Rows& rows = layout.rows;
  if (rows.size() == 0) {
    return;
  }
  rows.displacement += displacement;
  Rows* last = sequence_.parts.empty() ? nullptr : &sequence_.parts.back();
  if (last != nullptr && last->is_one_run() && rows.is_one_run() &&
      last->displacement + last->row_size == rows.displacement) {
    last->row_size += rows.row_size;
  } else {
    sequence_.parts.push_back(rows);
    sequence_.starts.push_back(size_);
  }
  if (layout.owner) {
    sequence_.owners.push_back(std::move(layout.owner));
  }
  size_ += rows.size();
}

Layout LayoutBuilder::finish() && {
  if (sequence_.parts.empty()) {
    return {};
  }
  if (sequence_.parts.size() == 1) {
    return {sequence_.parts.front(), sequence_.owners.empty() ? nullptr : sequence_.owners.front()};
  }
  return one_row_of(std::move(sequence_), size_);
}

}  // namespace minimpi
