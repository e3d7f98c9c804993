#include "segment/cells.hpp"

#include <algorithm>

namespace minimpi {
namespace {

/// Lies in the first cell of a returned batch.
struct Batch {
  std::atomic<std::uint32_t> below;
  std::array<CellIndex, cell_batch> cells;
};

/// The next value of CellPool::returned, with `link` on top.
std::uint64_t with_top(std::uint64_t stack, std::uint32_t link) {
  return ((stack | UINT32_MAX) + 1) | link;
}

}  // namespace

void CellCache::refill() {
  std::uint64_t stack = pool_->returned;
  while (const auto link = static_cast<std::uint32_t>(stack)) {
    // If another process takes this batch first, `below` is noise, but then the exchange fails.
    const auto& batch = *reinterpret_cast<const Batch*>(data(link - 1));
    if (pool_->returned.compare_exchange_weak(stack, with_top(stack, batch.below))) {
      std::ranges::copy(batch.cells, spare_.begin());
      count_ = cell_batch;
      return;
    }
  }
  spare_[count_++] = pool_->fresh++;
}

void CellCache::return_batch() {
  // The coldest ones go.
  auto& batch = *reinterpret_cast<Batch*>(data(spare_[0]));
  std::copy_n(spare_.begin(), cell_batch, batch.cells.begin());
  std::uint64_t stack = pool_->returned;
  do {
    batch.below.store(static_cast<std::uint32_t>(stack), std::memory_order_relaxed);
  } while (!pool_->returned.compare_exchange_weak(stack, with_top(stack, spare_[0] + 1)));
  std::shift_left(spare_.begin(), spare_.end(), cell_batch);
  count_ -= cell_batch;
}

}  // namespace minimpi
