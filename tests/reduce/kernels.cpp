// Every kernel of every target against plain C++, at every length and alignment.

#include "reduce/kernels.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cfenv>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace minimpi {
namespace {

/// Two of the widest vectors, and every remainder after them.
constexpr std::size_t longest_bytes = 208;
constexpr std::size_t widest_bytes = 64;
constexpr unsigned char untouched = 0xa5;

using Bytes = std::vector<unsigned char>;

template <class Number>
constexpr bool is_real = Number(1) / Number(2) != Number(0);

/// x87 numbers fill only ten of their sixteen bytes.
template <class Number>
constexpr std::size_t significant_bytes =
    std::is_same_v<Number, long double> && std::numeric_limits<long double>::digits == 64
        ? 10
        : sizeof(Number);

/// The operands and the right answer, as bytes.
struct Problem {
  std::size_t item_bytes = 0;
  Bytes left, right, answer;
  /// The bytes of an item that are not padding, as offset and size.
  std::vector<std::pair<std::size_t, std::size_t>> fields;

  template <class Item>
  void add(const Item& left_item, const Item& right_item, const Item& result) {
    item_bytes = sizeof(Item);
    for (auto [bytes, item] :
         {std::pair{&left, &left_item}, {&right, &right_item}, {&answer, &result}}) {
      bytes->resize(bytes->size() + sizeof(Item));
      std::memcpy(&*(bytes->end() - sizeof(Item)), item, sizeof(Item));
    }
  }

  [[nodiscard]] bool is_full() const { return left.size() >= longest_bytes + 8 * item_bytes; }

  [[nodiscard]] bool is_answered_by(const unsigned char* out, std::size_t count) const {
    if (fields.size() == 1 && fields[0].second == item_bytes) {
      return std::memcmp(out, answer.data(), count * item_bytes) == 0;
    }
    for (std::size_t at = 0; at < count * item_bytes; at += item_bytes) {
      for (const auto& [offset, size] : fields) {
        if (std::memcmp(out + at + offset, &answer[at + offset], size) != 0) {
          return false;
        }
      }
    }
    return true;
  }
};

/// The first length and alignment at which the kernel is wrong, or nothing.
std::string first_fault(Kernel kernel, const Problem& problem) {
  const std::size_t size = problem.left.size();
  const std::size_t padding =
      problem.item_bytes - problem.fields.back().first - problem.fields.back().second;
  const Bytes clean(size + 3 * widest_bytes, untouched);
  Bytes lefts = clean;
  Bytes rights = clean;
  Bytes outs = clean;
  for (std::size_t shift = 0; shift < widest_bytes; ++shift) {
    unsigned char* left = &lefts[shift * 7 % widest_bytes];
    unsigned char* right = &rights[shift * 29 % widest_bytes];
    unsigned char* out = &outs[shift + 1];
    std::memcpy(left, problem.left.data(), size);
    std::memcpy(right, problem.right.data(), size);
    for (std::size_t count = 0; count * problem.item_bytes <= size; ++count) {
      const bool is_x87 = problem.fields.back().second == 10;
      const std::size_t used = count * problem.item_bytes - (count == 0 || is_x87 ? 0 : padding);
      std::memcpy(outs.data(), clean.data(), clean.size());
      // Out of place, in place of the left operand, and in place of the right.
      const std::size_t way = (count + shift) % 3;
      std::memcpy(out, way == 1 ? left : right, way == 0 ? 0 : used);
      kernel(way == 1 ? out : left, way == 2 ? out : right, out, static_cast<std::int64_t>(count));
      if (!problem.is_answered_by(out, count) || out[-1] != untouched ||
          std::memcmp(out + used, clean.data(), widest_bytes) != 0) {
        return "count " + std::to_string(count) + ", shift " + std::to_string(shift);
      }
    }
  }
  return "";
}

void check_targets(Operator op, Format format, const Problem& problem, bool may_be_invalid) {
  CAPTURE(op);
  CAPTURE(format);
  for (const SimdTarget& target : simd_targets()) {
    if (target.is_supported) {
      INFO(std::string(target.name));
      const Kernel kernel = target.kernel(op, format);
      REQUIRE((kernel != nullptr));
      std::feclearexcept(FE_ALL_EXCEPT);
      CHECK(first_fault(kernel, problem) == "");
      CHECK(std::fetestexcept(FE_OVERFLOW | FE_DIVBYZERO | (may_be_invalid ? 0 : FE_INVALID)) == 0);
    }
  }
}

class Numbers {
 public:
  template <class Number>
  Number any() {
    if constexpr (is_real<Number>) {
      return static_cast<Number>(std::uniform_real_distribution(-9.0, 9.0)(random_));
    } else {
      const __uint128_t bits = __uint128_t{random_()} << 64 | random_();
      return static_cast<Number>(random_() % 4 == 0 ? 0 : bits);
    }
  }

  /// With zeros of both signs and NaN, for which the choice of operand shows.
  template <class Number>
  Number awkward() {
    const std::array special{0.0, -0.0, std::nan("")};
    const std::size_t choice = random_() % 5;
    return is_real<Number> && choice < 3 ? static_cast<Number>(special.at(choice)) : any<Number>();
  }

  /// Few enough to be equal often. As floats, the negative ones would be NaN.
  int few() { return static_cast<int>(random_() % 5) - 3; }

 private:
  std::mt19937_64 random_{1};  // NOLINT(*-msc32-c, *-msc51-cpp): a failure must repeat
};

template <class Number>
Number expected(Operator op, Number left, Number right) {
  using Wide = std::conditional_t<is_real<Number>, Number, __uint128_t>;
  switch (op) {
    case Operator::sum:
      return static_cast<Number>(Wide(left) + Wide(right));
    case Operator::product:
      return static_cast<Number>(Wide(left) * Wide(right));
    case Operator::min:
      return right < left ? right : left;
    case Operator::max:
      return right > left ? right : left;
    case Operator::logical_and:
      return left != 0 && right != 0;
    case Operator::logical_or:
      return left != 0 || right != 0;
    case Operator::logical_xor:
      return (left != 0) != (right != 0);
    default:
      break;
  }
  if constexpr (!is_real<Number>) {
    if (op == Operator::bitwise_xor) {
      return left ^ right;
    }
    return op == Operator::bitwise_and ? left & right : left | right;
  }
  return 0;
}

template <class Number>
void check_numbers(Format format, Operator first, Operator last) {
  Numbers numbers;
  for (Operator op = first; op <= last; op = Operator(static_cast<int>(op) + 1)) {
    const bool compares = op == Operator::min || op == Operator::max;
    Problem problem;
    problem.fields = {{0, significant_bytes<Number>}};
    while (!problem.is_full()) {
      const auto left = compares ? numbers.awkward<Number>() : numbers.any<Number>();
      const auto right = compares ? numbers.awkward<Number>() : numbers.any<Number>();
      problem.add(left, right, expected(op, left, right));
    }
    check_targets(op, format, problem, compares);
  }
}

template <class Real>
void check_real_and_complex(Format real, Format complex) {
  check_numbers<Real>(real, Operator::sum, Operator::max);
  using Complex = std::array<Real, 2>;
  Numbers numbers;
  Problem sums;
  sums.fields = {{0, significant_bytes<Real>}, {sizeof(Real), significant_bytes<Real>}};
  Problem products = sums;
  while (!sums.is_full()) {
    const Complex left{numbers.any<Real>(), numbers.any<Real>()};
    const Complex right{numbers.any<Real>(), numbers.any<Real>()};
    const auto times = [&](int ours, int theirs) {
      const volatile Real rounded = left.at(ours) * right.at(theirs);
      return rounded;
    };
    sums.add(left, right, Complex{Real(left[0] + right[0]), Real(left[1] + right[1])});
    products.add(left, right,
                 Complex{Real(times(0, 0) - times(1, 1)), Real(times(0, 1) + times(1, 0))});
  }
  check_targets(Operator::sum, complex, sums, false);
  check_targets(Operator::product, complex, products, false);
}

template <class Value, class Index>
void check_pairs(Format format) {
  struct Pair {
    Value value;
    Index index;
  };
  Numbers numbers;
  for (const Operator op : {Operator::min_location, Operator::max_location}) {
    Problem problem;
    problem.fields = {{0, significant_bytes<Value>}, {offsetof(Pair, index), sizeof(Index)}};
    while (!problem.is_full()) {
      const Pair left{Value(numbers.few()), Index(numbers.few())};
      const Pair right{Value(numbers.few()), Index(numbers.few())};
      Pair result = (left.value < right.value) == (op == Operator::min_location) ? left : right;
      if (left.value == right.value) {
        result.index = std::min(left.index, right.index);
      }
      problem.add(left, right, result);
    }
    check_targets(op, format, problem, false);
  }
}

/// A float of 16 bits, by its definition.
struct ShortFloat {
  Format format;
  int fraction_bits;

  [[nodiscard]] int bias() const { return (1 << (14 - fraction_bits)) - 1; }

  [[nodiscard]] double value_of(std::uint16_t bits) const {
    const int exponent = (bits & 0x7fff) >> fraction_bits;
    const int fraction = bits % (1 << fraction_bits);
    const int digits = fraction + (exponent > 0 ? 1 << fraction_bits : 0);
    const double size = exponent <= 2 * bias()
                            ? std::ldexp(digits, std::max(exponent, 1) - bias() - fraction_bits)
                        : fraction == 0 ? HUGE_VAL
                                        : std::nan("");
    return bits >= 0x8000 ? -size : size;
  }

  [[nodiscard]] double nearest(double value) const {
    if (value == 0 || !std::isfinite(value)) {
      return value;
    }
    const int last_digit = std::max(std::ilogb(value), 1 - bias()) - fraction_bits;
    const double near = std::ldexp(std::nearbyint(std::ldexp(value, -last_digit)), last_digit);
    return std::abs(near) < std::ldexp(2, bias()) ? near : std::copysign(HUGE_VAL, value);
  }
};

TEST_CASE("integers wrap, and compare by their own sign") {
  check_numbers<std::int8_t>(Format::int8, Operator::sum, Operator::bitwise_xor);
  check_numbers<std::int16_t>(Format::int16, Operator::sum, Operator::bitwise_xor);
  check_numbers<std::int32_t>(Format::int32, Operator::sum, Operator::bitwise_xor);
  check_numbers<std::int64_t>(Format::int64, Operator::sum, Operator::bitwise_xor);
  check_numbers<__int128_t>(Format::int128, Operator::sum, Operator::bitwise_xor);
  check_numbers<std::uint8_t>(Format::uint8, Operator::sum, Operator::bitwise_xor);
  check_numbers<std::uint16_t>(Format::uint16, Operator::sum, Operator::bitwise_xor);
  check_numbers<std::uint32_t>(Format::uint32, Operator::sum, Operator::bitwise_xor);
  check_numbers<std::uint64_t>(Format::uint64, Operator::sum, Operator::bitwise_xor);
}

TEST_CASE("logicals and bytes") {
  check_numbers<std::uint8_t>(Format::byte, Operator::bitwise_and, Operator::bitwise_xor);
  check_numbers<std::uint8_t>(Format::logical8, Operator::logical_and, Operator::logical_xor);
  check_numbers<std::uint16_t>(Format::logical16, Operator::logical_and, Operator::logical_xor);
  check_numbers<std::uint32_t>(Format::logical32, Operator::logical_and, Operator::logical_xor);
  check_numbers<std::uint64_t>(Format::logical64, Operator::logical_and, Operator::logical_xor);
  check_numbers<__uint128_t>(Format::logical128, Operator::logical_and, Operator::logical_xor);
}

TEST_CASE("real and complex numbers get the bits of serial arithmetic") {
  check_real_and_complex<float>(Format::float32, Format::complex_float32);
  check_real_and_complex<double>(Format::float64, Format::complex_float64);
  check_real_and_complex<long double>(Format::long_double, Format::complex_long_double);
  check_real_and_complex<Float128>(Format::float128, Format::complex_float128);
#ifdef __aarch64__
  check_real_and_complex<__fp16>(Format::float16, Format::complex_float16);
#elif defined(__FLT16_MAX__)
  check_real_and_complex<_Float16>(Format::float16, Format::complex_float16);
#endif
}

TEST_CASE("floats of 16 bits are rounded to the nearest, from the least to infinity") {
  for (const ShortFloat type : {ShortFloat{Format::float16, 10}, ShortFloat{Format::bfloat16, 7}}) {
    // Every number meets one that is near to it, or any other.
    std::mt19937 random(1);  // NOLINT(*-msc32-c, *-msc51-cpp): a failure must repeat
    std::vector<std::uint16_t> left;
    std::vector<std::uint16_t> right;
    for (unsigned bits = 0; bits <= UINT16_MAX; ++bits) {
      left.push_back(bits);
      right.push_back(random() % 2 == 0 ? random() : bits ^ (random() & 0x8fff));
    }
    for (const Operator op : {Operator::sum, Operator::product, Operator::min, Operator::max}) {
      CAPTURE(type.format);
      CAPTURE(op);
      std::vector<double> answers;
      for (std::size_t at = 0; at < left.size(); ++at) {
        answers.push_back(
            type.nearest(expected(op, type.value_of(left[at]), type.value_of(right[at]))));
      }
      for (const SimdTarget& target : simd_targets()) {
        INFO(std::string(target.name));
        std::vector<std::uint16_t> out(target.is_supported ? left.size() : 0);
        if (target.is_supported) {
          target.own_kernel(op, type.format)(left.data(), right.data(), out.data(),
                                             std::ssize(out));
        }
        int wrong = 0;
        for (std::size_t at = 0; at < out.size(); ++at) {
          const double got = type.value_of(out[at]);
          const bool is_same = got == answers[at] && std::signbit(got) == std::signbit(answers[at]);
          wrong += is_same || (std::isnan(got) && std::isnan(answers[at])) ? 0 : 1;
        }
        CHECK(wrong == 0);
      }
    }
  }
}

TEST_CASE("of pairs with equal values, the lower index wins") {
  check_pairs<short, int>(Format::int16_int);
  check_pairs<int, int>(Format::int32_int);
  check_pairs<long, int>(Format::int64_int);
  check_pairs<float, int>(Format::float32_int);
  check_pairs<double, int>(Format::float64_int);
  check_pairs<long double, int>(Format::long_double_int);
  check_pairs<float, float>(Format::float32_float32);
  check_pairs<double, double>(Format::float64_float64);
}

TEST_CASE("a target is chosen by name, or else the widest") {
  std::string widest;
  for (const SimdTarget& target : simd_targets()) {
    if (target.is_supported) {
      widest = target.name;
    } else {
      MESSAGE("not tested, as this processor lacks it: ", std::string(target.name));
    }
  }
  CHECK(choose_simd_target("").name == widest);
  CHECK(choose_simd_target(" Scalar").name == std::string("scalar"));
  CHECK_THROWS_WITH(choose_simd_target("mmx"),
                    doctest::Contains("\"mmx\"; this processor supports scalar, "));
}

}  // namespace
}  // namespace minimpi
