// Cells carry the eager data that does not fit a slot.
//
// Writing is fastest into lines that this core read last. So a cell passes to its receiver, who
// sends with it next, and goes back to the shared pool only when traffic runs one way.
#pragma once

#include <array>
#include <cstdint>

#include "segment/layout.hpp"

namespace minimpi {

using CellIndex = std::uint32_t;

/// One process's spare cells of one class.
class CellCache {
 public:
  CellCache() = default;
  CellCache(CellPool& pool, const CellClass& cell_class)
      : pool_(&pool), cells_(pool.cells.get()), stride_(cell_class.stride) {}

  [[nodiscard]] std::byte* data(CellIndex cell) const { return cells_ + cell * stride_; }

  /// Never fails for a sender that holds a Claim of the class's slots.
  CellIndex take() {
    if (count_ == 0) {
      refill();
    }
    kept_since_take_ = 0;
    return spare_[--count_];
  }

  void keep(CellIndex cell) {
    if (count_ == spare_.size()) {
      return_batch();
    }
    spare_[count_++] = cell;
    ++kept_since_take_;
  }

  /// Whether traffic runs one way, so that another process will fill the cells that come now.
  [[nodiscard]] bool is_passing_on() const { return kept_since_take_ >= cell_batch; }

 private:
  void refill();
  void return_batch();

  CellPool* pool_ = nullptr;
  std::byte* cells_ = nullptr;
  std::size_t stride_ = 0;
  std::size_t kept_since_take_ = 0;
  std::size_t count_ = 0;
  std::array<CellIndex, 2 * cell_batch> spare_{};
};

}  // namespace minimpi
