// The memory that one rank has attached to a dynamic window. The list lies in shared memory, so
// that an origin can check an access without the target's help.
#pragma once

#include <array>

#include "base/counts.hpp"

namespace minimpi {

/// All zero when empty. Callers hold a lock.
class AttachedMemory {
 public:
  static constexpr int capacity = 1 << 16;

  void attach(Count address, Count bytes);
  void detach(Count address);
  /// Whether one attached region holds all these bytes.
  [[nodiscard]] bool holds(Count address, Count bytes) const;

 private:
  struct Stretch {
    Count start;
    Count end;

    auto operator<=>(const Stretch&) const = default;
  };

  int count_;
  /// In order. Only empty ones share a start.
  std::array<Stretch, capacity> stretches_;
};

}  // namespace minimpi
