// Cells carry the eager data that does not fit a slot.
//
// Writing is fastest into lines that this core read last. So a cell passes to its receiver, who
// sends with it next, and goes back to the shared pool only when traffic runs one way.
#pragma once

#include <array>
#include <cstdint>

#include "segment/layout.hpp"

namespace minimpi {

/// One process's spare cells of one class.
class CellCache {
 public:
  /// Starts with what an earlier process left in this one's home.
  explicit CellCache(std::size_t cell_class);

  [[nodiscard]] std::byte* data(CellIndex cell) const {
    return cell < first_count_ ? first_cells_ + cell * stride_ : data_in_later_home(cell);
  }

  /// Never fails for a sender that holds a Claim of the class's slots.
  CellIndex take() {
    if (spare_.count == 0) {
      refill();
    }
    kept_since_take_ = 0;
    return spare_.cells[--spare_.count];
  }

  void keep(CellIndex cell) {
    if (spare_.count == spare_.cells.size()) {
      return_batch();
    }
    spare_.cells[spare_.count++] = cell;
    ++kept_since_take_;
  }

  /// Whether traffic runs one way, so that another process will fill the cells that come now.
  [[nodiscard]] bool is_passing_on() const { return kept_since_take_ >= cell_batch; }
  [[nodiscard]] const SpareCells& spare() const { return spare_; }

 private:
  [[nodiscard]] std::byte* data_in_later_home(CellIndex cell) const;
  void refill();
  void return_batch();

  std::size_t cell_class_;
  CellPool* pool_;
  /// The cells in the first ranks' homes lie side by side.
  std::byte* first_cells_;
  std::size_t first_count_;
  std::size_t stride_;
  std::size_t kept_since_take_ = 0;
  SpareCells spare_;
};

}  // namespace minimpi
