#include "rma/regions.hpp"

#include <utility>

#include "datatype/datatype.hpp"

namespace minimpi {
namespace {

/// Scrambles the bits, so that no order of attaching lines the weights up with the addresses.
std::uint32_t weight_of(std::uint32_t link) {
  link = (link ^ link >> 16) * 0x7feb352d;
  link = (link ^ link >> 15) * 0x846ca68b;
  return link ^ link >> 16;
}

}  // namespace

std::pair<AttachedMemory::Link, AttachedMemory::Link> AttachedMemory::neighbours(
    const Stretch& sought) const {
  Link before = 0;
  Link after = 0;
  for (Link link = root_; link != 0;) {
    const bool is_after = nodes_[link].stretch > sought;
    (is_after ? after : before) = link;
    link = is_after ? nodes_[link].lower : nodes_[link].higher;
  }
  return {before, after};
}

void AttachedMemory::split(Link tree, const Stretch& middle, Link& before, Link& rest) {
  Node& node = nodes_[tree];
  if (tree == 0) {
    before = rest = 0;
  } else if (node.stretch < middle) {
    before = tree;
    split(node.higher, middle, node.higher, rest);
  } else {
    rest = tree;
    split(node.lower, middle, before, node.lower);
  }
}

AttachedMemory::Link AttachedMemory::join(Link lower, Link higher) {
  if (lower == 0 || higher == 0) {
    return lower + higher;
  }
  if (weight_of(lower) > weight_of(higher)) {
    nodes_[lower].higher = join(nodes_[lower].higher, higher);
    return lower;
  }
  nodes_[higher].lower = join(lower, nodes_[higher].lower);
  return higher;
}

void AttachedMemory::attach(Count address, Count bytes) {
  if (first_free_ == 0 && nodes_ever_used_ == capacity) {
    fail(MPI_ERR_RMA_ATTACH, "the limit of ", capacity, " regions on one window is reached");
  }
  const Stretch added{address, checked_sum(address, bytes)};
  const auto [before, after] = neighbours(added);
  if ((before != 0 && nodes_[before].stretch.end > added.start) ||
      (after != 0 && nodes_[after].stretch.start < added.end)) {
    fail(MPI_ERR_RMA_ATTACH, "the ", counted(bytes, "byte"), " at ", displaced(nullptr, address),
         " overlap memory that is attached already");
  }
  const Link link =
      first_free_ != 0 ? std::exchange(first_free_, nodes_[first_free_].lower) : ++nodes_ever_used_;
  nodes_[link] = {added, 0, 0};
  Link lower = 0;
  Link higher = 0;
  split(root_, added, lower, higher);
  root_ = join(join(lower, link), higher);
}

void AttachedMemory::detach(Count address) {
  Link lower = 0;
  Link higher = 0;
  split(root_, {address, address}, lower, higher);
  Link* first = &higher;
  while (*first != 0 && nodes_[*first].lower != 0) {
    first = &nodes_[*first].lower;
  }
  const Link link = *first;
  const bool is_found = link != 0 && nodes_[link].stretch.start == address;
  if (is_found) {
    *first = nodes_[link].higher;
    nodes_[link].lower = std::exchange(first_free_, link);
  }
  root_ = join(lower, higher);
  if (!is_found) {
    fail(MPI_ERR_BASE, "no attached region starts at ", displaced(nullptr, address));
  }
}

bool AttachedMemory::holds(Count address, Count bytes) const {
  const Link link = neighbours({address, INT64_MAX}).first;
  return link != 0 && bytes <= nodes_[link].stretch.end - address;
}

}  // namespace minimpi
