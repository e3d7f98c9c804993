// Counts are 64 bits wide inside the library, whichever form of a call the program used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/error.hpp"

namespace minimpi {

using Count = std::int64_t;

/// The first `length` items of an array that the program passed.
template <class Item>
std::span<Item> array_of(Item* items, Count length, const char* name) {
  if (not_negative(length, "the length of an array", MPI_ERR_ARG) == 0) {
    return {};
  }
  return {not_null(items, name), static_cast<std::size_t>(length)};
}

/// An array of counts or displacements: of int in the classic calls, of 64 bits in the _c ones.
class Counts {
 public:
  Counts() = default;
  Counts(const int* items, const char* name) : narrow_(items), name_(name) {}
  Counts(const Count* items, const char* name) : wide_(items), name_(name) {}

  Count operator[](Count index) const {
    return wide_ != nullptr ? wide_[index] : not_null(narrow_, name_)[index];
  }

  [[nodiscard]] std::vector<Count> first(Count length) const {
    std::vector<Count> items;
    for (Count index = 0; index < length; ++index) {
      items.push_back((*this)[index]);
    }
    return items;
  }

 private:
  const int* narrow_ = nullptr;
  const Count* wide_ = nullptr;
  const char* name_ = "";
};

/// Tells an operation whether the program called its _c form, for the few where that matters.
enum class Form : std::uint8_t { classic, large };

constexpr Count divide_up(Count amount, Count unit) {
  return (amount + unit - 1) / unit;
}

constexpr Count round_up(Count amount, Count unit) {
  return divide_up(amount, unit) * unit;
}

/// Unlike pointer arithmetic, this is defined for MPI_BOTTOM, which is null.
inline std::byte* displaced(const void* base, Count bytes) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(base) +
                                      static_cast<std::uintptr_t>(bytes));
}

}  // namespace minimpi
