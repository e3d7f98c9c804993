// The checks of the module minimpi_test. They take scalars and arrays of every intrinsic type and
// kind, which their descriptors name.
#include <execinfo.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <minimpi/testing/rank.hpp>
#include <optional>
#include <span>
#include <sstream>

#include "library/sections.hpp"
#include "testing/cases.hpp"

namespace minimpi::fortran {
namespace {

#ifdef __SIZEOF_FLOAT128__
using WidestReal = __float128;
#else
using WidestReal = long double;
#endif

/// One element of an argument. A logical is the number 0 or 1.
struct Element {
  enum class Sort : std::uint8_t { number, logical, text, other };

  Sort sort = Sort::number;
  WidestReal real = 0;
  WidestReal imaginary = 0;
  /// As it is shown, and as a string is compared.
  std::string words{};
};

template <class Number>
WidestReal widened(const char* address) {
  Number number;
  std::memcpy(&number, address, sizeof number);
  return static_cast<WidestReal>(number);
}

WidestReal integer_at(const char* address, int kind) {
  return kind == 1   ? widened<std::int8_t>(address)
         : kind == 2 ? widened<std::int16_t>(address)
         : kind == 4 ? widened<std::int32_t>(address)
         : kind == 8 ? widened<std::int64_t>(address)
                     : widened<__int128_t>(address);
}

WidestReal real_at(const char* address, int kind) {
  return kind == 4    ? widened<float>(address)
         : kind == 8  ? widened<double>(address)
         : kind == 10 ? widened<long double>(address)
                      : widened<WidestReal>(address);
}

/// Counted in the order of Fortran's arrays. A scalar is all its elements.
Element element_of(const CFI_cdesc_t& array, MPI_Count index) {
  const char* address = static_cast<const char*>(array.base_addr);
  for (int axis = 0; axis < array.rank; index /= array.dim[axis++].extent) {
    address += index % array.dim[axis].extent * array.dim[axis].sm;
  }
  const int kind = array.type >> CFI_type_kind_shift;
  switch (array.type & CFI_type_mask) {
    case CFI_type_Integer:
      return {.real = integer_at(address, kind)};
    case CFI_type_Real:
      return {.real = real_at(address, kind)};
    case CFI_type_Complex:
      return {.real = real_at(address, kind),
              .imaginary = real_at(address + array.elem_len / 2, kind)};
    case CFI_type_Logical:
      return {.sort = Element::Sort::logical, .real = integer_at(address, kind) != 0 ? 1.0 : 0.0};
    case CFI_type_Character: {
      std::string text(address, array.elem_len);
      return {.sort = Element::Sort::text, .words = text.erase(text.find_last_not_of(' ') + 1)};
    }
    default:
      return {.sort = Element::Sort::other};
  }
}

std::string shown(const CFI_cdesc_t& array, MPI_Count index) {
  const Element element = element_of(array, index);
  if (element.sort != Element::Sort::number) {
    return element.sort == Element::Sort::text ? "'" + element.words + "'"
           : element.real != 0                 ? ".true."
                                               : ".false.";
  }
  const int type = array.type & CFI_type_mask;
  const int kind = array.type >> CFI_type_kind_shift;
  std::ostringstream words;
  words.precision(type == CFI_type_Integer || kind > 8 ? 21 : kind == 8 ? 17 : 9);
  if (type == CFI_type_Complex) {
    words << "(" << static_cast<long double>(element.real) << ", "
          << static_cast<long double>(element.imaginary) << ")";
  } else {
    words << static_cast<long double>(element.real);
  }
  return words.str();
}

/// "(3, 2)": the subscripts of an element, from 1. Those of the last one are the shape.
std::string subscripts(const CFI_cdesc_t& array, MPI_Count index) {
  std::string words;
  for (int axis = 0; axis < array.rank; index /= array.dim[axis++].extent) {
    words += (axis == 0 ? "(" : ", ") + std::to_string(index % array.dim[axis].extent + 1);
  }
  return words + ")";
}

std::string shape_in_words(const CFI_cdesc_t& array) {
  std::string words;
  for (int axis = 0; axis < array.rank; ++axis) {
    words +=
        (axis == 0 ? "" : ", ") + std::to_string(std::max<CFI_index_t>(array.dim[axis].extent, 0));
  }
  return "[" + words + "]";
}

struct Tolerance {
  WidestReal absolute;
  WidestReal relative;

  /// Never for a NaN, and for an infinity only if both are that one.
  [[nodiscard]] bool allows(const Element& actual, const Element& expected) const {
    const auto size = [](WidestReal real, WidestReal imaginary) {
      return std::hypot(static_cast<long double>(real), static_cast<long double>(imaginary));
    };
    if (actual.real == expected.real && actual.imaginary == expected.imaginary) {
      return actual.words == expected.words;
    }
    const long double error =
        size(actual.real - expected.real, actual.imaginary - expected.imaginary);
    return actual.sort == Element::Sort::number && std::isfinite(error) &&
           error <= absolute + relative * size(expected.real, expected.imaginary);
  }
};

/// What is wrong, if anything is.
std::optional<std::string> compare(const CFI_cdesc_t& actual, const CFI_cdesc_t& expected,
                                   Tolerance tolerance) {
  if (expected.rank > 0 && shape_in_words(actual) != shape_in_words(expected)) {
    return "the shape is " + shape_in_words(actual) + ", expected " + shape_in_words(expected);
  }
  const MPI_Count elements = shape_of(actual).elements;
  MPI_Count wrong = 0;
  MPI_Count first = 0;
  for (MPI_Count index = 0; index < elements; ++index) {
    const Element got = element_of(actual, index);
    const Element wanted = element_of(expected, index);
    if (got.sort != wanted.sort || got.sort == Element::Sort::other) {
      return "cannot compare these types; give two numbers, two logicals or two strings";
    }
    if (!tolerance.allows(got, wanted) && wrong++ == 0) {
      first = index;
    }
  }
  if (wrong == 0) {
    return std::nullopt;
  }
  const std::string got = shown(actual, first);
  const std::string wanted = shown(expected, first);
  const bool hides_difference =
      got == wanted && !std::isnan(static_cast<long double>(element_of(actual, first).real +
                                                            element_of(actual, first).imaginary));
  const std::string values = "got " + got + ", expected " + wanted +
                             (hides_difference ? " (they differ in later digits)" : "");
  return actual.rank == 0
             ? values
             : values + " at " + subscripts(actual, first) + "; " + std::to_string(wrong) + " of " +
                   std::to_string(elements) + " elements differ";
}

/// The next return address on the stack. GCC has no __builtin_return_address(1) on AArch64.
void* caller_behind(void* return_address) {
  std::array<void*, 8> frames{};
  const std::span stack = std::span(frames).first(backtrace(frames.data(), frames.size()));
  const auto inner = std::ranges::find(stack, return_address);
  return stack.end() - inner > 1 ? inner[1] : nullptr;
}

void conclude(const std::optional<std::string>& problem, const CFI_cdesc_t* message,
              void* return_address) {
  if (problem) {
    const std::string label = test_text(message);
    test_job::post_failed_check(place_of(return_address),
                                label + (label.empty() ? "" : ": ") + *problem);
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void minimpi_check_that(const CFI_cdesc_t* condition, const CFI_cdesc_t* message) {
  bool truth = true;
  CFI_cdesc_t expected{};
  expected.base_addr = &truth;
  expected.type = CFI_type_Logical + (sizeof truth << CFI_type_kind_shift);
  if (!counts_checks("check_that")) {
    return;
  }
  if (const auto problem = compare(*condition, expected, {})) {
    conclude(problem, message, caller_behind(__builtin_return_address(0)));
  }
}

void minimpi_check_equal(const CFI_cdesc_t* actual, const CFI_cdesc_t* expected,
                         const CFI_cdesc_t* absolute, const CFI_cdesc_t* relative,
                         const CFI_cdesc_t* message) {
  const auto is_number = [](const CFI_cdesc_t* given) {
    return given == nullptr ||
           (given->rank == 0 && element_of(*given, 0).sort == Element::Sort::number);
  };
  const auto value = [](const CFI_cdesc_t* given) {
    return given != nullptr ? element_of(*given, 0).real : 0;
  };
  if (counts_checks("check_equal")) {
    conclude(is_number(absolute) && is_number(relative)
                 ? compare(*actual, *expected, {value(absolute), value(relative)})
                 : "a tolerance must be one number; a message needs message=",
             message, __builtin_return_address(0));
  }
}
}
#pragma GCC visibility pop

}  // namespace minimpi::fortran
