// The drain of one target; see kernels.hpp. It is built as kernels.cpp is, and under its rules.

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace minimpi {
namespace {

constexpr std::int64_t line = 64;
constexpr std::int64_t lane_bytes = LANE_BYTES > 0 ? LANE_BYTES : 8;
using Lanes [[gnu::vector_size(lane_bytes), gnu::aligned(1), gnu::may_alias]] = char;

void copy_line(std::byte* to, const std::byte* from) {
#pragma GCC unroll 8
  for (std::int64_t at = 0; at < line; at += lane_bytes) {
    *reinterpret_cast<Lanes*>(to + at) = *reinterpret_cast<const Lanes*>(from + at);
  }
}

}  // namespace

void OWN_DRAIN(std::byte* to, std::byte* from, std::int64_t bytes) {
  if (bytes < line) {
    std::memcpy(to, from, bytes);
    return;
  }
  // The first and last copies overlap the others, so that those can store to whole lines.
  copy_line(to, from);
  std::int64_t at = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % line);
  for (; at + 2 * line <= bytes; at += line) {
    copy_line(to + at, from + at);
    from[at] = {};
  }
  if (at + line <= bytes) {
    copy_line(to + at, from + at);
  }
  copy_line(to + bytes - line, from + bytes - line);
  from[bytes - line] = from[bytes - 1] = {};
}

}  // namespace minimpi
