// external32, the standard's portable form of data: big-endian, with fixed sizes and no gaps.
#pragma once

#include "datatype/buffer.hpp"

namespace minimpi {

inline Count external_bytes(const Buffer& buffer) {
  return checked_product(buffer.count, buffer.type->external_size());
}

/// Writes external_bytes(buffer) bytes. An integer that is wider here keeps its low bytes.
void to_external(const Buffer& buffer, std::byte* out);

/// Fills the buffer, or as many whole elements of it as `in` holds. Returns their packed size.
Count from_external(std::span<const std::byte> in, const Buffer& buffer);

}  // namespace minimpi
