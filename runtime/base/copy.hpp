// Copies that are quick where memmove is not: for a few bytes, and at one distance in the page.
#pragma once

#include <algorithm>
#include <cstdint>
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

/// On AMD's Zen 3 and 4, `rep movsb` is 15 times slower if its target lies just past its source
/// within a page. A block from malloc often lies so, against its neighbour and against our cells.
inline bool is_just_past(const void* to, const void* from) {
  constexpr std::uintptr_t page = 4096;
  constexpr std::uintptr_t least_fast_lead = 32;
  const auto lead = reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
  return lead % page > 0 && lead % page < least_fast_lead;
}

/// Above this, glibc copies with that instruction.
constexpr Count longest_plain_copy = 2048;

[[gnu::noinline]] inline void copy_long(std::byte* to, const std::byte* from, Count bytes) {
  const bool is_in_pieces = is_just_past(to, from) && (to < from || to >= from + bytes);
  const Count piece = is_in_pieces ? longest_plain_copy : bytes;
  for (Count at = 0; at < bytes; at += piece) {
    std::memmove(to + at, from + at, std::min(piece, bytes - at));
  }
}

[[gnu::always_inline]] inline void copy_run(std::byte* to, const std::byte* from, Count bytes) {
  if (bytes <= longest_plain_copy) {
    std::memmove(to, from, bytes);
  } else {
    copy_long(to, from, bytes);
  }
}

[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from, Count bytes) {
  if (bytes <= longest_tiny_copy) {
    copy_tiny(to, from, bytes);
  } else {
    copy_run(to, from, bytes);
  }
}

}  // namespace minimpi
