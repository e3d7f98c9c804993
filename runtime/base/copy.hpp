// Copies that are quick for a few bytes, where a call to memcpy would cost more than the copy.
#pragma once

#include <cstring>

#include "base/counts.hpp"

namespace minimpi {

constexpr Count longest_tiny_copy = 32;

/// Up to longest_tiny_copy bytes: one piece from each end, and the two may overlap.
inline void copy_tiny(std::byte* to, const std::byte* from, Count bytes) {
  const auto both_ends = [&]<Count Width>() {
    std::memcpy(to, from, Width);
    std::memcpy(to + bytes - Width, from + bytes - Width, Width);
  };
  if (bytes > 16) {
    both_ends.operator()<16>();
  } else if (bytes >= 8) {
    both_ends.operator()<8>();
  } else if (bytes >= 4) {
    both_ends.operator()<4>();
  } else if (bytes > 0) {
    to[0] = from[0];
    to[bytes / 2] = from[bytes / 2];
    to[bytes - 1] = from[bytes - 1];
  }
}

[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from, Count bytes) {
  if (bytes <= longest_tiny_copy) {
    copy_tiny(to, from, bytes);
  } else {
    std::memmove(to, from, bytes);
  }
}

}  // namespace minimpi
