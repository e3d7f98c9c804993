// Group operations against the same operations on plain lists of world ranks.
#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

#include "support/ranks.hpp"

namespace {

using Members = std::vector<int>;

MPI_Group group_of(const Members& members) {
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, static_cast<int>(members.size()), members.data(), &group);
  MPI_Group_free(&world);
  return group;
}

/// Frees the group.
Members members_of(MPI_Group group) {
  int size = 0;
  MPI_Group_size(group, &size);
  Members ranks(size);
  Members members(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_translate_ranks(group, size, ranks.data(), world, members.data());
  MPI_Group_free(&world);
  MPI_Group_free(&group);
  return members;
}

Members draw_members(std::mt19937& random) {
  Members members(world_size());
  std::iota(members.begin(), members.end(), 0);
  std::ranges::shuffle(members, random);
  members.resize(random() % (world_size() + 1));
  return members;
}

Members filtered(Members members, const Members& others, bool keeps_shared) {
  std::erase_if(members,
                [&](int m) { return (std::ranges::count(others, m) > 0) != keeps_shared; });
  return members;
}

}  // namespace

TEST_CASE("set operations on groups keep the order that the standard names") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const Members left = draw_members(random);
    const Members right = draw_members(random);
    std::array groups{group_of(left), group_of(right)};
    const auto result_of = [&](auto operation) {
      MPI_Group result = MPI_GROUP_NULL;
      operation(groups[0], groups[1], &result);
      return members_of(result);
    };
    Members both = left;
    std::ranges::copy(filtered(right, left, false), std::back_inserter(both));
    CHECK(result_of(MPI_Group_union) == both);
    CHECK(result_of(MPI_Group_intersection) == filtered(left, right, true));
    CHECK(result_of(MPI_Group_difference) == filtered(left, right, false));
    int likeness = 0;
    MPI_Group_compare(groups[0], groups[1], &likeness);
    const bool is_similar = std::ranges::is_permutation(left, right);
    CHECK(likeness == (left == right ? MPI_IDENT : is_similar ? MPI_SIMILAR : MPI_UNEQUAL));
    CHECK(members_of(groups[0]) == left);
    CHECK(members_of(groups[1]) == right);
  }
}

TEST_CASE("a range may run backwards") {
  Members taken;
  Members left;
  for (int rank = 0; rank < world_size(); ++rank) {
    (world_size() - 1 - rank) % 2 == 0 ? void(taken.insert(taken.begin(), rank))
                                       : left.push_back(rank);
  }
  int ranges[1][3] = {{world_size() - 1, 0, -2}};  // NOLINT(*-c-arrays): MPI's signature
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group result = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_range_incl(world, 1, ranges, &result);
  CHECK(members_of(result) == taken);
  MPI_Group_range_excl(world, 1, ranges, &result);
  CHECK(members_of(result) == left);
  MPI_Group_free(&world);
}
