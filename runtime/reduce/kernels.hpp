// The loops of the predefined operations, and the choice among their instruction sets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "datatype/format.hpp"

namespace minimpi {

/// out[i] = left[i] op right[i]. `out` may be either of the others, and all may be unaligned.
using Kernel = void (*)(const void* left, const void* right, void* out, std::int64_t count);

/// Copies `bytes` that another core wrote, and spoils them: it writes to each line as it reads it.
/// That takes the line from the other core, where reading would leave it with both. Filling such a
/// shared line again is three to six times slower, whoever does it.
using Drain = void (*)(std::byte* to, std::byte* from, std::int64_t bytes);

enum class Operator : std::uint8_t {
  sum,
  product,
  min,
  max,
  logical_and,
  logical_or,
  logical_xor,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  min_location,
  max_location,
  none,  // The program's own operations, MPI_REPLACE and MPI_NO_OP.
};

/// One build of kernels.cpp and drain.cpp.
struct SimdTarget {
  const char* name;
  bool is_supported;
  /// Null unless this target has a kernel of its own.
  Kernel (*own_kernel)(Operator, Format);
  Drain drain;

  /// Null if the operator is not defined for the format.
  [[nodiscard]] Kernel kernel(Operator op, Format format) const;
};

/// From the scalar one to the widest.
std::span<const SimdTarget> simd_targets();

/// The target with that name, or the widest that this processor supports if the name is empty.
const SimdTarget& choose_simd_target(std::string_view name);

}  // namespace minimpi
