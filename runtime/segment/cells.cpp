#include "segment/cells.hpp"

#include <algorithm>

#include "base/linux.hpp"
#include "segment/job.hpp"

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

CellCache::CellCache(std::size_t cell_class)
    : cell_class_(cell_class),
      pool_(&job.header->pools[cell_class]),
      first_cells_(job.home(0).cells[cell_class]),
      first_count_(job.first_ranks * cells_per_process(cell_classes[cell_class])),
      stride_(cell_classes[cell_class].stride),
      spare_(job.mailbox->handover.spares[cell_class]) {}

std::byte* CellCache::data_in_later_home(CellIndex cell) const {
  const std::size_t in_each = cells_per_process(cell_classes[cell_class_]);
  return job.home(static_cast<int>(cell / in_each)).cells[cell_class_] + cell % in_each * stride_;
}

void CellCache::refill() {
  std::uint64_t stack = pool_->returned;
  while (const auto link = static_cast<std::uint32_t>(stack)) {
    // If another process takes this batch first, `below` is noise, but then the exchange fails.
    const auto& batch = *reinterpret_cast<const Batch*>(data(link - 1));
    mark_defined(&batch, sizeof batch);  // Valgrind remembers what we last wrote there.
    if (pool_->returned.compare_exchange_weak(stack, with_top(stack, batch.below))) {
      std::ranges::copy(batch.cells, spare_.cells.begin());
      spare_.count = cell_batch;
      return;
    }
  }
  spare_.cells[spare_.count++] = pool_->fresh++;
}

void CellCache::return_batch() {
  // The coldest ones go.
  auto& batch = *reinterpret_cast<Batch*>(data(spare_.cells[0]));
  std::copy_n(spare_.cells.begin(), cell_batch, batch.cells.begin());
  std::uint64_t stack = pool_->returned;
  do {
    batch.below.store(static_cast<std::uint32_t>(stack), std::memory_order_relaxed);
  } while (!pool_->returned.compare_exchange_weak(stack, with_top(stack, spare_.cells[0] + 1)));
  std::shift_left(spare_.cells.begin(), spare_.cells.end(), cell_batch);
  spare_.count -= cell_batch;
}

}  // namespace minimpi
