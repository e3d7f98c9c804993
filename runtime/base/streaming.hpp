// A copy whose stores go past the caches, straight to memory. Between cores that share no cache,
// the reader then gets the data twice as fast as from the writer's cache.
#pragma once

#include <cstring>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include "base/counts.hpp"

namespace minimpi {

#ifdef __x86_64__
constexpr bool can_stream = true;

/// `to` must be aligned to 16 bytes. Later stores stay after these.
inline void stream_bytes(std::byte* to, const std::byte* from, Count bytes) {
  constexpr Count step = sizeof(__m128i);
  Count at = 0;
#pragma GCC unroll 4
  for (; at + step <= bytes; at += step) {
    // NOLINTNEXTLINE(portability-simd-intrinsics): no portable store passes the caches
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  }
  std::memcpy(to + at, from + at, bytes - at);
  _mm_sfence();
}
#else
constexpr bool can_stream = false;

inline void stream_bytes(std::byte* to, const std::byte* from, Count bytes) {
  std::memcpy(to, from, bytes);
}
#endif

}  // namespace minimpi
