// The kernels of one target. The build compiles this file once for each, and defines LANE_BYTES
// (0 for the scalar target) and OWN_KERNEL, the name of the one function that it exports.
//
// A functor serves both a vector of lanes and a single number, so an element gets the same bits
// wherever it falls. Nothing here may use an inline function from elsewhere: the linker could pick
// this target's copy of it for a processor that lacks the instructions.

#include "reduce/kernels.hpp"

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

namespace minimpi {
namespace {

constexpr std::size_t lane_bytes = LANE_BYTES;
/// What is left after the wide vectors is done in these, and then item by item.
constexpr std::size_t narrow_bytes = 16;

template <class Number, std::size_t bytes>
struct VectorOf {
  using Type [[gnu::vector_size(bytes)]] = Number;
};

template <class Number, std::size_t bytes>
using Vector = typename VectorOf<Number, bytes>::Type;

template <class Value>
Value load(const std::byte* address) {
  Value value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class Value>
void store(std::byte* address, const Value& value) {
  std::memcpy(address, &value, sizeof value);
}

/// Each pair of lanes (0, 1) becomes (first, second).
template <int first, int second, class Lanes>
Lanes within_pairs(Lanes lanes) {
  return [&]<std::size_t... lane>(std::index_sequence<lane...>) {
    return __builtin_shufflevector(lanes, lanes, (lane / 2 * 2 + (lane % 2 ? second : first))...);
  }(std::make_index_sequence<sizeof lanes / sizeof lanes[0]>());
}

// ---- Functors. Integers get here as unsigned, and so wrap, unless they are compared. ----
// Templates take them by reference, as Clang gives the copies in all targets one name.

constexpr auto sum = []<class Value>(Value left, Value right) { return Value(left + right); };
constexpr auto difference = [](auto left, auto right) { return left - right; };
constexpr auto product = []<class Value>(Value left, Value right) {
  if constexpr (std::is_integral_v<Value>) {
    return Value(1U * left * right);  // Narrow ones would be promoted to int, which can overflow.
  } else {
    return Value(left * right);
  }
};

constexpr auto less = [](auto left, auto right) { return left < right; };
constexpr auto greater = [](auto left, auto right) { return left > right; };
template <const auto& better>
constexpr auto best = [](auto left, auto right) { return better(right, left) ? right : left; };

constexpr auto bitwise_and = []<class Value>(Value left, Value right) {
  return Value(left & right);
};
constexpr auto bitwise_or = []<class Value>(Value left, Value right) {
  return Value(left | right);
};
constexpr auto bitwise_xor = []<class Value>(Value left, Value right) {
  return Value(left ^ right);
};
/// A comparison gives 1 for a number but all ones for a lane.
template <const auto& bitwise>
constexpr auto logical = []<class Value>(Value left, Value right) {
  return Value(bitwise(Value(left != 0), Value(right != 0)) & 1);
};

// ---- Floats of 16 bits. Each is widened to a float, and the result is rounded to the nearest, or
// else to even. A float has over twice their digits, so rounding twice gives what once would. ----
// `Words` are one or more int32_t, each with such a number in its low half.

template <class Words>
auto as_floats(Words words) {
  if constexpr (std::is_integral_v<Words>) {
    return __builtin_bit_cast(float, words);
  } else {
    return Vector<float, sizeof words>(words);
  }
}

/// A bfloat16 is the top half of a float.
struct BrainFloat {
  static auto widen(auto words) { return as_floats(words << 16); }

  template <class Words>
  static Words narrow(auto floats) {
    const auto words = __builtin_bit_cast(Words, floats);
    return (words + 0x7fff + (words >> 16 & 1)) >> 16;
  }
};

/// IEEE half precision. Its digits lie 13 bits lower than a float's, and its exponents are biased
/// by 112 less. The float unit does the shifting for subnormal ones, below 2^-14.
struct HalfFloat {
  static constexpr int rebias = 112 << 23;
  static constexpr int least_normal = 113 << 23;

  template <class Words>
  static auto widen(Words words) {
    const Words size = (words & 0x7fff) << 13;
    const auto tiny = __builtin_bit_cast(Words, as_floats(size + least_normal) - 0x1p-14F);
    const Words usual = size + (size < 0x7c00 << 13 ? Words{} + rebias : Words{} + 2 * rebias);
    return as_floats((size < 1 << 23 ? tiny : usual) | (words & 0x8000) << 16);
  }

  template <class Words>
  static Words narrow(auto floats) {
    const auto words = __builtin_bit_cast(Words, floats);
    const Words size = words & 0x7fffffff;
    const Words tiny = __builtin_bit_cast(Words, as_floats(size) + 0.5F) & 0xffff;
    const Words usual = (size - rebias + 0xfff + (size >> 13 & 1)) >> 13;
    const Words huge = size > 0x7f800000 ? size >> 13 & 0x7fff : Words{} + 0x7c00;
    return (size < least_normal ? tiny : usual < 0x7c00 ? usual : huge) | (words >> 16 & 0x8000);
  }
};

template <class Short, const auto& functor>
constexpr auto rounded = []<class Words>(Words left, Words right) {
  return Short::template narrow<Words>(functor(Short::widen(left), Short::widen(right)));
};
template <class Short, const auto& better>
constexpr auto widened =
    [](auto left, auto right) { return better(Short::widen(left), Short::widen(right)); };

/// Applies a functor of words to one number, or to both halves of each word of a vector.
template <const auto& functor>
constexpr auto by_halves = []<class Value>(Value left, Value right) {
  if constexpr (std::is_integral_v<Value>) {
    return Value(functor(std::int32_t{left}, std::int32_t{right}));
  } else {
    using Words = Vector<std::int32_t, sizeof left>;
    return Value((functor(Words(left), Words(right)) & 0xffff) |
                 functor(Words(left) >> 16, Words(right) >> 16) << 16);
  }
};

/// As ComplexProduct below. The real part is the low half of each word.
constexpr auto half_complex_product = []<class Words>(Words ab, Words cd) {
  const auto& times = rounded<HalfFloat, product>;
  return Words(rounded<HalfFloat, difference>(times(ab, cd), times(ab >> 16, cd >> 16)) |
               rounded<HalfFloat, sum>(times(ab, cd >> 16), times(ab >> 16, cd)) << 16);
};

// ---- Steps: how to reduce one item, and `bytes` worth of them. ----

template <class Number, const auto& functor>
struct Plain {
  static constexpr std::size_t item_bytes = sizeof(Number);

  static void item(const std::byte* left, const std::byte* right, std::byte* out) {
    store(out, functor(load<Number>(left), load<Number>(right)));
  }

  template <std::size_t bytes>
  static void lanes(const std::byte* left, const std::byte* right, std::byte* out) {
    using Lanes = Vector<Number, bytes>;
    store(out, functor(load<Lanes>(left), load<Lanes>(right)));
  }
};

/// (a + bi)(c + di) = (ac - bd) + (ad + bc)i, with each product rounded.
template <class Real>
struct ComplexProduct {
  static constexpr std::size_t item_bytes = 2 * sizeof(Real);

  static void item(const std::byte* left, const std::byte* right, std::byte* out) {
    const auto a = load<Real>(left);
    const auto b = load<Real>(left + sizeof(Real));
    const auto c = load<Real>(right);
    const auto d = load<Real>(right + sizeof(Real));
    store(out, Real(product(a, c) - product(b, d)));
    store(out + sizeof(Real), Real(product(a, d) + product(b, c)));
  }

  template <std::size_t bytes>
  static void lanes(const std::byte* left, const std::byte* right, std::byte* out) {
    using Lanes = Vector<Real, bytes>;
    using Bits = Vector<std::uint64_t, bytes>;
    const auto ab = load<Lanes>(left);
    const auto cd = load<Lanes>(right);
    const Lanes ac_ad = within_pairs<0, 0>(ab) * cd;
    const Lanes bd_bc = within_pairs<1, 1>(ab) * within_pairs<1, 0>(cd);
    // Flipping signs, unlike both adding and subtracting, computes nothing that could trap.
    constexpr auto first_signs = []<std::size_t... lane>(std::index_sequence<lane...>) {
      return Lanes{(lane % 2 ? Real(0.0) : Real(-0.0))...};
    }(std::make_index_sequence<bytes / sizeof(Real)>());
    store(out, ac_ad + Lanes(Bits(bd_bc) ^ Bits(first_signs)));
  }
};

/// Keeps the pair with the better value, and of two equal values that with the lower index.
template <class Value, class Index, const auto& better>
struct Location {
  struct Pair {
    Value value;
    Index index;
  };
  static constexpr std::size_t item_bytes = sizeof(Pair);
  static constexpr bool ends_in_padding = sizeof(Index) < sizeof(Value);

  /// Field by field: the last pair of an array need not have its padding.
  static void item(const std::byte* left, const std::byte* right, std::byte* out) {
    constexpr std::size_t index_offset = offsetof(Pair, index);
    const Pair ours{load<Value>(left), load<Index>(left + index_offset)};
    const Pair theirs{load<Value>(right), load<Index>(right + index_offset)};
    const bool takes_right = better(theirs.value, ours.value) ||
                             (theirs.value == ours.value && theirs.index < ours.index);
    store(out, takes_right ? theirs.value : ours.value);
    store(out + index_offset, takes_right ? theirs.index : ours.index);
  }

  /// Both lanes of a pair compare the values, and then both the indices. So the verdict covers the
  /// pair, and no integer is ever compared as a floating-point number.
  template <std::size_t bytes>
  static void lanes(const std::byte* left, const std::byte* right, std::byte* out) {
    constexpr bool is_value_short = sizeof(Value) < sizeof(Index);
    using Values = Vector<std::conditional_t<is_value_short, Index, Value>, bytes>;
    using Indices = Vector<std::conditional_t<ends_in_padding, std::int64_t, Index>, bytes>;
    // Shifting drops the padding that shares a lane with the shorter field.
    const auto indices_of = [](Indices pairs) {
      if constexpr (ends_in_padding) {
        pairs <<= 32;
      }
      return within_pairs<1, 1>(pairs);
    };
    const auto values_of = [](Indices pairs) {
      if constexpr (is_value_short) {
        pairs <<= 16;
      }
      return within_pairs<0, 0>(Values(pairs));
    };
    const auto ours = load<Indices>(left);
    const auto theirs = load<Indices>(right);
    const Values our_values = values_of(ours);
    const Values their_values = values_of(theirs);
    const Indices on_a_tie = indices_of(theirs) < indices_of(ours) ? theirs : ours;
    const Indices unless_better = their_values == our_values ? on_a_tie : ours;
    Indices result = better(their_values, our_values) ? theirs : unless_better;
    if constexpr (ends_in_padding || is_value_short) {
      Indices padding{};
      for (std::size_t lane = ends_in_padding; lane < 2 * bytes / item_bytes; lane += 2) {
        padding[lane] = std::int64_t{-1} << (ends_in_padding ? 32 : 16);
      }
      result = (result & ~padding) | (load<Indices>(out) & padding);
    }
    store(out, result);
  }
};

/// `per_item` steps make one item of the datatype.
template <class Step, std::size_t per_item = 1>
void kernel(const void* left_items, const void* right_items, void* out_items, std::int64_t count) {
  const auto* left = static_cast<const std::byte*>(left_items);
  const auto* right = static_cast<const std::byte*>(right_items);
  auto* out = static_cast<std::byte*>(out_items);
  const std::size_t end = static_cast<std::size_t>(count) * per_item * Step::item_bytes;
  [[maybe_unused]] std::size_t lanes_end = end;
  if constexpr (requires { requires Step::ends_in_padding; }) {
    lanes_end -= count > 0 ? Step::item_bytes : 0;  // The last item may lack its padding.
  }
  std::size_t at = 0;
  if constexpr (lane_bytes > 0) {
#pragma GCC unroll 2
    for (; at + lane_bytes <= lanes_end; at += lane_bytes) {
      Step::template lanes<lane_bytes>(left + at, right + at, out + at);
    }
  }
  if constexpr (lane_bytes > narrow_bytes) {
    for (; at + narrow_bytes <= lanes_end; at += narrow_bytes) {
      Step::template lanes<narrow_bytes>(left + at, right + at, out + at);
    }
  }
  for (; at < end; at += Step::item_bytes) {
    Step::item(left + at, right + at, out + at);
  }
}

// ---- Which operators each family of types allows. ----

template <class Bits>
Kernel logical_kernel(Operator op) {
  switch (op) {
    case Operator::logical_and:
      return kernel<Plain<Bits, logical<bitwise_and>>>;
    case Operator::logical_or:
      return kernel<Plain<Bits, logical<bitwise_or>>>;
    case Operator::logical_xor:
      return kernel<Plain<Bits, logical<bitwise_xor>>>;
    default:
      return nullptr;
  }
}

template <class Bits>
Kernel bitwise_kernel(Operator op) {
  switch (op) {
    case Operator::bitwise_and:
      return kernel<Plain<Bits, bitwise_and>>;
    case Operator::bitwise_or:
      return kernel<Plain<Bits, bitwise_or>>;
    case Operator::bitwise_xor:
      return kernel<Plain<Bits, bitwise_xor>>;
    default:
      return nullptr;
  }
}

template <class Number, class Wrapping = Number>
Kernel arithmetic_kernel(Operator op) {
  switch (op) {
    case Operator::sum:
      return kernel<Plain<Wrapping, sum>>;
    case Operator::product:
      return kernel<Plain<Wrapping, product>>;
    case Operator::min:
      return kernel<Plain<Number, best<less>>>;
    case Operator::max:
      return kernel<Plain<Number, best<greater>>>;
    default:
      return nullptr;
  }
}

template <class Integer, class Bits = std::make_unsigned_t<Integer>>
Kernel integer_kernel(Operator op) {
  if (const Kernel found = arithmetic_kernel<Integer, Bits>(op)) {
    return found;
  }
  const Kernel found = bitwise_kernel<Bits>(op);
  return found != nullptr ? found : logical_kernel<Bits>(op);
}

template <class Short>
Kernel short_float_kernel(Operator op) {
  switch (op) {
    case Operator::sum:
      return kernel<Plain<std::uint16_t, by_halves<rounded<Short, sum>>>>;
    case Operator::product:
      return kernel<Plain<std::uint16_t, by_halves<rounded<Short, product>>>>;
    case Operator::min:
      return kernel<Plain<std::uint16_t, by_halves<best<widened<Short, less>>>>>;
    case Operator::max:
      return kernel<Plain<std::uint16_t, by_halves<best<widened<Short, greater>>>>>;
    default:
      return nullptr;
  }
}

template <class Real>
Kernel complex_kernel(Operator op) {
  switch (op) {
    case Operator::sum:
      return kernel<Plain<Real, sum>, 2>;
    case Operator::product:
      return kernel<ComplexProduct<Real>>;
    default:
      return nullptr;
  }
}

template <class Value, class Index>
Kernel pair_kernel(Operator op) {
  switch (op) {
    case Operator::min_location:
      return kernel<Location<Value, Index, less>>;
    case Operator::max_location:
      return kernel<Location<Value, Index, greater>>;
    default:
      return nullptr;
  }
}

/// Narrow vectors hold too few of these, or have no instruction for them.
bool is_scalar_as_fast(Operator op, Format format) {
  switch (format) {
    case Format::int64:
    case Format::uint64:
    case Format::logical64:
      return lane_bytes == 16 && (op == Operator::product ||
                                  (op >= Operator::logical_and && op <= Operator::logical_xor));
    case Format::int16_int:
    case Format::float64_int:
    case Format::float64_float64:
      return lane_bytes == 16;
    case Format::int64_int:
      return lane_bytes == 16 || lane_bytes == 32;
    default:
      return false;
  }
}

}  // namespace

Kernel OWN_KERNEL(Operator op, Format format) {
  if (is_scalar_as_fast(op, format)) {
    return nullptr;
  }
  switch (format) {
    case Format::byte:
      return bitwise_kernel<std::uint8_t>(op);
    case Format::int8:
      return integer_kernel<std::int8_t>(op);
    case Format::int16:
      return integer_kernel<std::int16_t>(op);
    case Format::int32:
      return integer_kernel<std::int32_t>(op);
    case Format::int64:
      return integer_kernel<std::int64_t>(op);
    case Format::uint8:
      return integer_kernel<std::uint8_t>(op);
    case Format::uint16:
      return integer_kernel<std::uint16_t>(op);
    case Format::uint32:
      return integer_kernel<std::uint32_t>(op);
    case Format::uint64:
      return integer_kernel<std::uint64_t>(op);
    case Format::logical8:
      return logical_kernel<std::uint8_t>(op);
    case Format::logical16:
      return logical_kernel<std::uint16_t>(op);
    case Format::logical32:
      return logical_kernel<std::uint32_t>(op);
    case Format::logical64:
      return logical_kernel<std::uint64_t>(op);
    case Format::float16:
      return short_float_kernel<HalfFloat>(op);
    case Format::bfloat16:
      return short_float_kernel<BrainFloat>(op);
    case Format::complex_float16:
      return op == Operator::sum
                 ? kernel<Plain<std::uint16_t, by_halves<rounded<HalfFloat, sum>>>, 2>
             : op == Operator::product ? kernel<Plain<std::int32_t, half_complex_product>>
                                       : nullptr;
    case Format::int16_int:
      return pair_kernel<std::int16_t, int>(op);
    case Format::float32:
      return arithmetic_kernel<float>(op);
    case Format::float64:
      return arithmetic_kernel<double>(op);
    case Format::complex_float32:
      return complex_kernel<float>(op);
    case Format::complex_float64:
      return complex_kernel<double>(op);
    case Format::int32_int:
      return pair_kernel<std::int32_t, int>(op);
    case Format::float32_int:
      return pair_kernel<float, int>(op);
    case Format::float32_float32:
      return pair_kernel<float, float>(op);
    case Format::float64_float64:
      return pair_kernel<double, double>(op);
    case Format::int64_int:
      return pair_kernel<std::int64_t, int>(op);
    case Format::float64_int:
      return pair_kernel<double, int>(op);
#if LANE_BYTES == 0  // These have no lanes, or have fields of too unlike a size.
    case Format::int128:
      return integer_kernel<__int128_t, __uint128_t>(op);
    case Format::logical128:
      return logical_kernel<__uint128_t>(op);
    case Format::float128:
      return arithmetic_kernel<Float128>(op);
    case Format::long_double:
      return arithmetic_kernel<long double>(op);
    case Format::complex_float128:
      return complex_kernel<Float128>(op);
    case Format::complex_long_double:
      return complex_kernel<long double>(op);
    case Format::long_double_int:
      return pair_kernel<long double, int>(op);
#endif
    default:
      return nullptr;
  }
}

}  // namespace minimpi
