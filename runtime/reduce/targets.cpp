#include <array>
#include <cctype>
#include <type_traits>

#include "base/error.hpp"
#include "reduce/kernels.hpp"

namespace minimpi {

Kernel scalar_kernel(Operator op, Format format);
Kernel sse2_kernel(Operator op, Format format);
Kernel avx2_kernel(Operator op, Format format);
Kernel avx512_kernel(Operator op, Format format);
Kernel neon_kernel(Operator op, Format format);
std::remove_pointer_t<Drain> scalar_drain, sse2_drain, avx2_drain, avx512_drain, neon_drain;

Kernel SimdTarget::kernel(Operator op, Format format) const {
  const Kernel own = own_kernel(op, format);
  return own != nullptr ? own : scalar_kernel(op, format);
}

std::span<const SimdTarget> simd_targets() {
  static const std::array targets = {
      SimdTarget{"scalar", true, scalar_kernel, scalar_drain},
#if defined(__x86_64__)
      // These also ask whether the system saves the wide registers.
      SimdTarget{"sse2", true, sse2_kernel, sse2_drain},
      SimdTarget{"avx2", __builtin_cpu_supports("avx2") != 0, avx2_kernel, avx2_drain},
      SimdTarget{"avx512",
                 __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                     __builtin_cpu_supports("avx512vl"),
                 avx512_kernel, avx512_drain},
#elif defined(__aarch64__)
      SimdTarget{"neon", true, neon_kernel, neon_drain},
#endif
  };
  return targets;
}

const SimdTarget& choose_simd_target(std::string_view name) {
  std::string wanted;  // So that "AVX-512" is "avx512".
  for (const unsigned char letter : name) {
    if (letter != '-' && letter != '_' && std::isspace(letter) == 0) {
      wanted += static_cast<char>(std::tolower(letter));
    }
  }
  const SimdTarget* chosen = nullptr;
  std::string supported;
  for (const SimdTarget& target : simd_targets()) {
    if (target.is_supported) {
      chosen = wanted.empty() || wanted == target.name ? &target : chosen;
      supported += text(supported.empty() ? "" : ", ", target.name);
    }
  }
  if (chosen == nullptr) {
    fail(MPI_ERR_ARG, "MINIMPI_SIMD is \"", name, "\"; this processor supports ", supported);
  }
  return *chosen;
}

}  // namespace minimpi
