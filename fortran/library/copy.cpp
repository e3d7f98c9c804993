#include "library/copy.hpp"

#include <algorithm>
#include <cstring>

namespace minimpi::fortran {

Dimensions dimensions_of(const CFI_cdesc_t& array, CFI_index_t unit) {
  Dimensions dimensions{{0, static_cast<CFI_index_t>(array.elem_len) / unit, unit}};
  for (int index = 0; index < array.rank; ++index) {
    const CFI_dim_t& next = array.dim[index];
    if (next.sm == dimensions.back().extent * dimensions.back().sm) {
      dimensions.back().extent *= next.extent;
    } else {
      dimensions.push_back(next);
    }
  }
  return dimensions;
}

std::size_t Copy::walk(std::size_t level, std::byte* start, std::size_t offset, auto size,
                       auto visit) {
  const CFI_dim_t dimension = dimensions_[level];
  for (CFI_index_t index = 0; index < dimension.extent; ++index) {
    if (level == 0) {
      visit(start + index * dimension.sm, offset, size);
      offset += size;
    } else {
      offset = walk(level - 1, start + index * dimension.sm, offset, size, visit);
    }
  }
  return offset;
}

/// Calls `visit(element, offset in the copy, size)`. With the usual sizes known at compile time, an
/// element is copied by one instruction.
void Copy::for_each_element(auto visit) {
  const auto walk_with = [&](auto size) { walk(dimensions_.size() - 1, section_, 0, size, visit); };
  if (element_bytes_ == 4) {
    walk_with(std::integral_constant<std::size_t, 4>());
  } else if (element_bytes_ == 8) {
    walk_with(std::integral_constant<std::size_t, 8>());
  } else {
    walk_with(element_bytes_);
  }
}

Copy::Copy(const CFI_cdesc_t& array, std::size_t elements, Use use)
    : section_(static_cast<std::byte*>(array.base_addr)),
      element_bytes_(array.elem_len),
      dimensions_(&array.dim[0], &array.dim[0] + array.rank),
      bytes_(elements * array.elem_len),
      as_read_(use == Use::written ? bytes_.size() : 0),
      use_(use) {
  read();
}

void Copy::read() {
  std::byte* const copy = bytes_.data();
  for_each_element([=](const std::byte* element, std::size_t offset, auto size) {
    std::memcpy(copy + offset, element, size);
  });
  std::copy_n(copy, as_read_.size(), as_read_.begin());
}

void Copy::write_back() {
  const std::byte* const copy = bytes_.data();
  const std::byte* const as_read = as_read_.data();
  if (use_ == Use::replaced) {
    for_each_element([=](std::byte* element, std::size_t offset, auto size) {
      std::memcpy(element, copy + offset, size);
    });
  } else if (use_ == Use::written) {
    for_each_element([=](std::byte* element, std::size_t offset, auto size) {
      if (std::memcmp(copy + offset, as_read + offset, size) == 0) {
        return;
      }
      if (std::memcmp(element, as_read + offset, size) == 0) {
        std::memcpy(element, copy + offset, size);
        return;
      }
      // The call has received one part of this element, and the program has changed another.
      for (std::size_t byte = 0; byte < size; ++byte) {
        if (copy[offset + byte] != as_read[offset + byte]) {
          element[byte] = copy[offset + byte];
        }
      }
    });
  }
}

}  // namespace minimpi::fortran
