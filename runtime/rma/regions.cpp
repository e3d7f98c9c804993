#include "rma/regions.hpp"

#include <algorithm>

#include "datatype/datatype.hpp"

namespace minimpi {

void AttachedMemory::attach(Count address, Count bytes) {
  if (count_ == capacity) {
    fail(MPI_ERR_RMA_ATTACH, "the limit of ", capacity, " regions on one window is reached");
  }
  const Stretch added{address, checked_sum(address, bytes)};
  Stretch* const first = stretches_.data();
  Stretch* const end = first + count_;
  Stretch* const after = std::upper_bound(first, end, added);
  if ((after != first && after[-1].end > added.start) ||
      (after != end && after->start < added.end)) {
    fail(MPI_ERR_RMA_ATTACH, "the ", counted(bytes, "byte"), " at ", displaced(nullptr, address),
         " overlap memory that is attached already");
  }
  std::move_backward(after, end, end + 1);
  *after = added;
  ++count_;
}

void AttachedMemory::detach(Count address) {
  Stretch* const end = stretches_.data() + count_;
  Stretch* const found = std::lower_bound(stretches_.data(), end, Stretch{address, address});
  if (found == end || found->start != address) {
    fail(MPI_ERR_BASE, "no attached region starts at ", displaced(nullptr, address));
  }
  std::move(found + 1, end, found);
  --count_;
}

bool AttachedMemory::holds(Count address, Count bytes) const {
  const std::span attached(stretches_.data(), count_);
  const auto after = std::ranges::upper_bound(attached, address, {}, &Stretch::start);
  return after != attached.begin() && bytes <= after[-1].end - address;
}

}  // namespace minimpi
