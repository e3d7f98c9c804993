// The drain of one target; see kernels.hpp. It is built as kernels.cpp is, and under its rules.

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace minimpi {
namespace {

constexpr std::int64_t line_bytes = 64;
/// On a Xeon, a drain into uncached memory takes half as long again unless it fetches its target.
constexpr std::int64_t prefetch_distance = 1024;
constexpr std::int64_t step_bytes = LANE_BYTES > 0 ? LANE_BYTES : 8;
using OneStep [[gnu::vector_size(step_bytes), gnu::aligned(1), gnu::may_alias]] = char;

void copy_line(std::byte* to, const std::byte* from) {
#pragma GCC unroll 8
  for (std::int64_t at = 0; at < line_bytes; at += step_bytes) {
    *reinterpret_cast<OneStep*>(to + at) = *reinterpret_cast<const OneStep*>(from + at);
  }
}

}  // namespace

void OWN_DRAIN(std::byte* to, std::byte* from, std::int64_t bytes) {
  if (bytes < line_bytes) {
    std::memcpy(to, from, bytes);
    return;
  }
  // The first and last copies overlap the others, so that those can store to whole lines.
  copy_line(to, from);
  std::int64_t at = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % line_bytes);
  for (; at + 2 * line_bytes <= bytes; at += line_bytes) {
    __builtin_prefetch(to + at + prefetch_distance, 1);
    copy_line(to + at, from + at);
    from[at] = {};
  }
  if (at + line_bytes <= bytes) {
    copy_line(to + at, from + at);
  }
  copy_line(to + bytes - line_bytes, from + bytes - line_bytes);
  from[bytes - line_bytes] = from[bytes - 1] = {};
}

}  // namespace minimpi
