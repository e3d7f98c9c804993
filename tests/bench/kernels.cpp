// Times every kernel on 8 KiB that stays in the first-level cache, and prints how many times
// faster than the scalar kernel each SIMD target is.

#include "reduce/kernels.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

namespace {

using minimpi::Format;
using minimpi::Kernel;
using minimpi::Operator;
using minimpi::SimdTarget;

constexpr int buffer_bytes = 8192;
constexpr int batches = 15;
constexpr int calls_per_batch = 20;

struct Row {
  const char* name;
  Format format;
  int item_bytes;
};

constexpr std::array rows = {
    Row{"byte", Format::byte, 1},
    Row{"int8", Format::int8, 1},
    Row{"int16", Format::int16, 2},
    Row{"int32", Format::int32, 4},
    Row{"int64", Format::int64, 8},
    Row{"int128", Format::int128, 16},
    Row{"uint8", Format::uint8, 1},
    Row{"uint16", Format::uint16, 2},
    Row{"uint32", Format::uint32, 4},
    Row{"uint64", Format::uint64, 8},
    Row{"logical8", Format::logical8, 1},
    Row{"logical16", Format::logical16, 2},
    Row{"logical32", Format::logical32, 4},
    Row{"logical64", Format::logical64, 8},
    Row{"logical128", Format::logical128, 16},
    Row{"half", Format::float16, 2},
    Row{"bfloat16", Format::bfloat16, 2},
    Row{"float", Format::float32, 4},
    Row{"double", Format::float64, 8},
    Row{"long double", Format::long_double, 16},
    Row{"quad", Format::float128, 16},
    Row{"half complex", Format::complex_float16, 4},
    Row{"float complex", Format::complex_float32, 8},
    Row{"double complex", Format::complex_float64, 16},
    Row{"long double complex", Format::complex_long_double, 32},
    Row{"quad complex", Format::complex_float128, 32},
    Row{"short, int", Format::int16_int, 8},
    Row{"int, int", Format::int32_int, 8},
    Row{"long, int", Format::int64_int, 16},
    Row{"float, int", Format::float32_int, 8},
    Row{"double, int", Format::float64_int, 16},
    Row{"long double, int", Format::long_double_int, 32},
    Row{"float, float", Format::float32_float32, 8},
    Row{"double, double", Format::float64_float64, 16},
};

constexpr std::array operator_names = {"sum",  "prod", "min", "max",  "land",   "lor",
                                       "lxor", "band", "bor", "bxor", "minloc", "maxloc"};

struct alignas(64) Operand {
  /// Bytes from 0xbc to 0xbf make an ordinary number in every floating-point format.
  explicit Operand(unsigned seed) {
    std::ranges::generate(bytes, [&] { return 0xbc + ((seed = seed * 69069 + 1) >> 30); });
  }

  std::array<unsigned char, buffer_bytes> bytes{};
};

/// The best batch, in nanoseconds a call.
double time_of(Kernel kernel, int count) {
  static const Operand left(1);
  static const Operand right(2);
  static Operand out(3);
  std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
  for (int batch = 0; batch < batches; ++batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls_per_batch; ++call) {
      kernel(&left, &right, &out, count);
    }
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count() / calls_per_batch;
}

}  // namespace

int main() {
  const SimdTarget& scalar = minimpi::simd_targets().front();
  const auto targets = minimpi::simd_targets().subspan(1);
  std::printf("%-20s %-7s %11s", "type", "op", "scalar GB/s");
  for (const SimdTarget& target : targets) {
    std::printf(" %8s", target.name);
  }
  for (const Row& row : rows) {
    for (std::size_t index = 0; index < operator_names.size(); ++index) {
      const auto op = static_cast<Operator>(index);
      const int count = buffer_bytes / row.item_bytes;
      if (scalar.kernel(op, row.format) == nullptr) {
        continue;
      }
      const double scalar_time = time_of(scalar.kernel(op, row.format), count);
      std::printf("\n%-20s %-7s %11.1f", row.name, operator_names.at(index),
                  buffer_bytes / scalar_time);
      for (const SimdTarget& target : targets) {
        const Kernel own = target.is_supported ? target.own_kernel(op, row.format) : nullptr;
        if (own != nullptr) {
          std::printf(" %7.1fx", scalar_time / time_of(own, count));
        } else {
          std::printf(" %8s", target.is_supported ? "scalar" : "absent");
        }
      }
    }
  }
  std::printf("\n");
}
