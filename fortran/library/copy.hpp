// A contiguous copy of a strided array section.
#pragma once

#include <ISO_Fortran_binding.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace minimpi::fortran {

using Dimensions = std::vector<CFI_dim_t>;

/// The dimensions of a section, innermost first, with its elements cut into `unit` bytes each.
Dimensions dimensions_of(const CFI_cdesc_t& array, CFI_index_t unit);

enum class Use : std::uint8_t {
  read,
  /// The call may write any part of it. The rest is the program's, and other calls' to write.
  written,
  /// All of it belongs to the call.
  replaced,
};

class Copy {
 public:
  Copy(const CFI_cdesc_t& array, std::size_t elements, Use use);

  void* address() { return bytes_.data(); }
  [[nodiscard]] bool is_written() const { return use_ != Use::read; }

  void read();
  /// Stores only what the call has changed in the copy. An item that it received with the value
  /// that was there already needs no store.
  void write_back();

 private:
  void for_each_element(auto visit);
  std::size_t walk(std::size_t level, std::byte* start, std::size_t offset, auto size, auto visit);

  std::byte* section_;
  std::size_t element_bytes_;
  Dimensions dimensions_;
  std::vector<std::byte> bytes_;
  /// For Use::written: the copy as it was read.
  std::vector<std::byte> as_read_;
  Use use_;
};

}  // namespace minimpi::fortran
