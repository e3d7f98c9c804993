// Makes `new` and `delete` a few instructions for the objects that every message needs.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace minimpi {

/// A base for the final class `Type`. The library's lock, or its single thread, guards the pool.
template <class Type>
class Pooled {
 public:
  static void* operator new(std::size_t bytes) {
    if (spare == nullptr) {
      return ::operator new(bytes);
    }
    --spare_count;
    return std::exchange(spare, spare->next);
  }

  static void operator delete(void* memory) {
    if (spare_count == most_spare) {
      ::operator delete(memory);
      return;
    }
    ++spare_count;
    spare = ::new (memory) Spare{spare};
  }

 private:
  struct Spare {
    Spare* next;
  };

#ifdef __SANITIZE_ADDRESS__
  static constexpr int most_spare = 0;  // A pool would hide a use after free.
#else
  static constexpr int most_spare = 1024;
#endif

  static inline Spare* spare = nullptr;
  static inline int spare_count = 0;
};

}  // namespace minimpi
