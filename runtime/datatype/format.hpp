// How the bits of a predefined datatype are to be read. Reductions and external32 go by this.
#pragma once

#include <cstdint>

namespace minimpi {

enum class Format : std::uint8_t {
  none,  // Of derived types, and of MPI_PACKED.
  byte,
  character,
  int8,
  int16,
  int32,
  int64,
  int128,
  uint8,
  uint16,
  uint32,
  uint64,
  logical8,
  logical16,
  logical32,
  logical64,
  logical128,
  float16,
  bfloat16,
  float32,
  float64,
  float128,
  long_double,
  complex_float16,
  complex_float32,
  complex_float64,
  complex_float128,
  complex_long_double,
  // A value with its index.
  int16_int,
  int32_int,
  int64_int,
  float32_int,
  float64_int,
  long_double_int,
  float32_float32,
  float64_float64,
};

constexpr int format_count = static_cast<int>(Format::float64_float64) + 1;

constexpr bool is_signed_integer(Format format) {
  return format >= Format::int8 && format <= Format::int128;
}

constexpr bool is_complex(Format format) {
  return format >= Format::complex_float16 && format <= Format::complex_long_double;
}

// IEEE quadruple precision, for MPI_REAL16.
#if defined(__x86_64__)
using Float128 = __float128;
#else
using Float128 = long double;
#endif

}  // namespace minimpi
