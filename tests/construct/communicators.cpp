// The calls that make communicators, and collectives across two groups.
#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

#include "support/ranks.hpp"

namespace {

using Ranks = std::vector<int>;

/// The world ranks of the peers, as they themselves tell. Frees the communicator.
Ranks peers_in(MPI_Comm comm) {
  int is_inter = 0;
  int size = 0;
  MPI_Comm_test_inter(comm, &is_inter);
  (is_inter != 0 ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &size);
  Ranks peers(size);
  const int own = world_rank();
  MPI_Allgather(&own, 1, MPI_INT, peers.data(), 1, MPI_INT, comm);
  MPI_Comm_free(&comm);
  return peers;
}

Ranks every_other_from(int first) {
  Ranks ranks;
  for (int rank = first; rank < world_size(); rank += 2) {
    ranks.push_back(rank);
  }
  return ranks;
}

/// Between the even ranks and the odd.
MPI_Comm make_bridge() {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm bridge = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank() % 2, 7, &bridge);
  MPI_Comm_free(&half);
  return bridge;
}

}  // namespace

TEST_CASE("a split sorts by key, and then by old rank") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 30; ++trial) {
    Ranks colors(world_size());
    Ranks keys(world_size());
    std::ranges::generate(colors, [&] { return random() % 3; });
    std::ranges::generate(keys, [&] { return static_cast<int>(random() % 3) - 1; });
    const int color = colors[world_rank()];
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, color == 2 ? MPI_UNDEFINED : color, keys[world_rank()], &comm);
    Ranks expected(world_size());
    std::iota(expected.begin(), expected.end(), 0);
    std::erase_if(expected, [&](int rank) { return colors[rank] != color; });
    std::ranges::stable_sort(expected, {}, [&](int rank) { return keys[rank]; });
    CHECK((color == 2 ? comm == MPI_COMM_NULL : peers_in(comm) == expected));
  }
}

TEST_CASE("50,000 live communicators keep their messages apart") {
  std::vector<MPI_Comm> comms(world_size() == 1 ? 50000 : 500);
  for (MPI_Comm& comm : comms) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  }
  for (int index = 0; index < std::ssize(comms); ++index) {
    MPI_Send(&index, 1, MPI_INT, next_rank(), 0, comms[index]);
  }
  int wrong = 0;
  for (; !comms.empty(); comms.pop_back()) {
    int index = -1;
    MPI_Recv(&index, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms.back(), MPI_STATUS_IGNORE);
    wrong += static_cast<int>(index + 1 != std::ssize(comms));
    MPI_Comm_free(&comms.back());
  }
  CHECK(wrong == 0);
}

TEST_CASE("a group alone makes a communicator, also in a session") {
  const Ranks members = every_other_from(world_rank() % 2);
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group half = MPI_GROUP_NULL;
  MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
  MPI_Group_incl(world, static_cast<int>(members.size()), members.data(), &half);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_create_from_group(half, "half", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  CHECK(peers_in(comm) == members);
  MPI_Comm_create_group(MPI_COMM_WORLD, half, 3, &comm);
  CHECK(peers_in(comm) == members);
  MPI_Comm_create(MPI_COMM_WORLD, half, &comm);
  CHECK(peers_in(comm) == members);
  MPI_Group_free(&half);
  MPI_Group_free(&world);
  MPI_Session_finalize(&session);
}

TEST_CASE("an intercommunicator is copied and merged" * doctest::test_suite(needs_two_ranks)) {
  MPI_Comm bridge = make_bridge();
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(bridge, &comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(peers_in(comm) == every_other_from(1 - world_rank() % 2));
  MPI_Intercomm_merge(bridge, static_cast<int>(world_rank() % 2 == 0), &comm);
  Ranks odd_then_even = every_other_from(1);
  std::ranges::copy(every_other_from(0), std::back_inserter(odd_then_even));
  CHECK(peers_in(comm) == odd_then_even);
  MPI_Comm_free(&bridge);
}

TEST_CASE("across two groups, each gets the other's data" * doctest::test_suite(needs_two_ranks)) {
  MPI_Comm bridge = make_bridge();
  const Ranks others = every_other_from(1 - world_rank() % 2);
  const int their_sum = std::accumulate(others.begin(), others.end(), 0);
  const int own = world_rank();
  int value = -1;
  MPI_Allreduce(&own, &value, 1, MPI_INT, MPI_SUM, bridge);
  CHECK(value == their_sum);

  const int root = own == 1 ? MPI_ROOT : own % 2 == 1 ? MPI_PROC_NULL : 0;
  value = -1;
  MPI_Reduce(&own, &value, 1, MPI_INT, MPI_SUM, root, bridge);
  CHECK(value == (own == 1 ? their_sum : -1));
  value = own;
  MPI_Bcast(&value, 1, MPI_INT, root, bridge);
  CHECK(value == (own % 2 == 0 ? 1 : own));

  Ranks in(others.size(), -1);
  MPI_Gather(&own, 1, MPI_INT, in.data(), 1, MPI_INT, root, bridge);
  CHECK(in == (own == 1 ? others : Ranks(others.size(), -1)));
  MPI_Alltoall(others.data(), 1, MPI_INT, in.data(), 1, MPI_INT, bridge);
  CHECK(in == Ranks(others.size(), own));
  MPI_Barrier(bridge);
  MPI_Comm_free(&bridge);
}

TEST_CASE("dimensions are as even as they can be") {
  for (int ranks = 1; ranks <= 400; ++ranks) {
    int least_spread = ranks;
    for (int low = 1; low * low * low <= ranks; ++low) {
      for (int middle = low; low * middle * middle <= ranks; ++middle) {
        if (ranks % (low * middle) == 0) {
          least_spread = std::min(least_spread, ranks / (low * middle) - low);
        }
      }
    }
    std::array<int, 3> dims{};
    MPI_Dims_create(ranks, 3, dims.data());
    CAPTURE(ranks);
    CHECK(dims[0] * dims[1] * dims[2] == ranks);
    CHECK((dims[0] >= dims[1] && dims[1] >= dims[2] && dims[0] - dims[2] == least_spread));
  }
}

TEST_CASE("a grid knows its neighbours and its rows") {
  std::array<int, 2> dims{};
  MPI_Dims_create(world_size(), 2, dims.data());
  const std::array is_periodic{1, 0};
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims.data(), is_periodic.data(), 1, &grid);
  const int own = world_rank();
  const int column = own % dims[1];
  const std::array expected{(own + world_size() - dims[1]) % world_size(),
                            (own + dims[1]) % world_size(), column > 0 ? own - 1 : MPI_PROC_NULL,
                            column + 1 < dims[1] ? own + 1 : MPI_PROC_NULL};
  std::array<int, 4> found{};
  MPI_Cart_shift(grid, 0, 1, found.data(), &found[1]);
  MPI_Cart_shift(grid, 1, 1, &found[2], &found[3]);
  CHECK(found == expected);
  found.fill(MPI_PROC_NULL);
  MPI_Neighbor_allgather(&own, 1, MPI_INT, found.data(), 1, MPI_INT, grid);
  CHECK(found == expected);
  MPI_Comm row = MPI_COMM_NULL;
  MPI_Cart_sub(grid, std::array{0, 1}.data(), &row);
  Ranks in_row(dims[1]);
  std::iota(in_row.begin(), in_row.end(), own - column);
  CHECK(peers_in(row) == in_row);
  MPI_Comm_free(&grid);
}

TEST_CASE("the edges of a graph reach their ends, whoever names them") {
  const int source = next_rank();
  const int destination = (source + 1) % world_size();
  const int degree = 1;
  const int weight = 100 + source;
  MPI_Comm ring = MPI_COMM_NULL;
  MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &source, &degree, &destination, &weight, MPI_INFO_NULL,
                        0, &ring);
  std::array<int, 4> found{};
  MPI_Dist_graph_neighbors(ring, 1, found.data(), &found[1], 1, &found[2], &found[3]);
  CHECK(found == std::array{previous_rank(), 100 + previous_rank(), source, 100 + world_rank()});
  MPI_Neighbor_alltoall(&source, 1, MPI_INT, found.data(), 1, MPI_INT, ring);
  CHECK(found[0] == world_rank());
  MPI_Comm_free(&ring);
}
