// The memory that one rank has attached to a dynamic window. It is listed in shared memory, so that
// an origin can check an access without the target's help.
//
// The list is a treap: a search tree by address, kept balanced by giving each node a fixed random
// weight, and heavier nodes the places nearer the root. Nodes name each other by index.
#pragma once

#include <array>
#include <cstdint>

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
  /// 0 is no node.
  using Link = std::uint32_t;

  /// Only empty ones share a start.
  struct Stretch {
    Count start;
    Count end;

    auto operator<=>(const Stretch&) const = default;
  };

  struct Node {
    Stretch stretch;
    Link lower;
    Link higher;
  };

  /// The last node that is not after `sought`, and the first that is.
  [[nodiscard]] std::pair<Link, Link> neighbours(const Stretch& sought) const;
  /// Parts a tree into the nodes before `middle` and the rest.
  void split(Link tree, const Stretch& middle, Link& before, Link& rest);
  /// Every node of `lower` must come before those of `higher`.
  Link join(Link lower, Link higher);

  Link root_;
  Link nodes_ever_used_;
  /// A chain through `lower`.
  Link first_free_;
  std::array<Node, capacity + 1> nodes_;
};

}  // namespace minimpi
