#include "base/reserve.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace minimpi {
namespace {

constexpr std::size_t step_bytes = 8 << 10;
constexpr std::size_t least_bytes = 4 * step_bytes;

// The library's lock, or its single thread, guards these.
std::size_t next_bytes = 12 * step_bytes;
void* reserve = nullptr;

}  // namespace

void keep_reserve() {
  if (reserve == nullptr) {
    reserve = ::operator new(next_bytes, std::nothrow);
    next_bytes = std::max(next_bytes - step_bytes, least_bytes);
  }
}

void spend_reserve() {
  ::operator delete(std::exchange(reserve, nullptr));
}

}  // namespace minimpi
