/* Each collective in its blocking, nonblocking and persistent form. */
#include "support/check.h"

enum { most_ranks = 8, room = 256, untouched = -1 };
enum Form { blocking, nonblocking, persistent };

static enum Form form;
static int sent[room], received[room], expected[room];

static int item(int owner, int place) {
  return 1000 * (owner + 1) + place;
}

static void prepare(const char* name) {
  context = name;
  for (int place = 0; place < room; place++) {
    sent[place] = item(rank, place);
    received[place] = expected[place] = untouched;
  }
}

static void expect(int at, int count, int owner, int from) {
  for (int i = 0; i < count; i++) {
    expected[at + i] = item(owner, from + i);
  }
}

static void expect_sums(int count, int owners, int from) {
  for (int i = 0; i < count; i++) {
    expected[i] = 0;
    for (int owner = 0; owner < owners; owner++) {
      expected[i] += item(owner, from + i);
    }
  }
}

static void check_result(void) {
  CHECK(memcmp(received, expected, sizeof received) == 0);
}

/* Making the request moves nothing, and each start moves the data again. */
static void start_twice(MPI_Request request, const int* before) {
  CHECK(memcmp(received, before, sizeof received) == 0);
  for (int round = 0; round < 2; round++) {
    memcpy(received, before, sizeof received);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_result();
  }
  MPI_Request_free(&request);
}

#if MPI_VERSION >= 4
#define MAKE_PERSISTENT(name, ...) SIZED(MPI_##name##_init)(__VA_ARGS__, MPI_INFO_NULL, &request)
#else
#define MAKE_PERSISTENT(name, ...) abort()
#endif

/* Makes the call in the current form, and compares `received` with `expected`. */
#define RUN(name, nonblocking_name, ...)                    \
  do {                                                      \
    MPI_Request request;                                    \
    int before[room];                                       \
    memcpy(before, received, sizeof before);                \
    if (form == blocking) {                                 \
      SIZED(MPI_##name)(__VA_ARGS__);                       \
    } else if (form == nonblocking) {                       \
      SIZED(MPI_##nonblocking_name)(__VA_ARGS__, &request); \
      MPI_Wait(&request, MPI_STATUS_IGNORE);                \
    } else {                                                \
      MAKE_PERSISTENT(name, __VA_ARGS__);                   \
      start_twice(request, before);                         \
    }                                                       \
    check_result();                                         \
  } while (0)

/* Blocks of unlike lengths, in reverse order and with gaps. */
static Count counts[most_ranks];
static Displacement places[most_ranks];

static void test_rooted(int root) {
  prepare("in a broadcast");
  expect(0, 3, root, 0);
  memcpy(received, sent, rank == root ? 3 * sizeof(int) : 0);
  RUN(Bcast, Ibcast, received, 3, MPI_INT, root, WORLD);

  prepare("in a gather");
  for (int peer = 0; peer < size && rank == root; peer++) {
    expect(2 * peer, 2, peer, 0);
  }
  RUN(Gather, Igather, sent, 2, MPI_INT, received, 2, MPI_INT, root, WORLD);

  prepare("in a gatherv");
  for (int peer = 0; peer < size && rank == root; peer++) {
    expect(places[peer], counts[peer], peer, 0);
  }
  RUN(Gatherv, Igatherv, sent, counts[rank], MPI_INT, received, counts, places, MPI_INT, root,
      WORLD);

  prepare("in a scatter");
  expect(0, 2, root, 2 * rank);
  RUN(Scatter, Iscatter, sent, 2, MPI_INT, received, 2, MPI_INT, root, WORLD);

  prepare("in a scatterv");
  expect(0, counts[rank], root, places[rank]);
  RUN(Scatterv, Iscatterv, sent, counts, places, MPI_INT, received, counts[rank], MPI_INT, root,
      WORLD);

  prepare("in a reduce");
  expect_sums(rank == root ? 3 : 0, size, 0);
  RUN(Reduce, Ireduce, sent, received, 3, MPI_INT, MPI_SUM, root, WORLD);
}

static void test_exchanges(void) {
  prepare("in an allgather");
  for (int peer = 0; peer < size; peer++) {
    expect(2 * peer, 2, peer, 0);
  }
  RUN(Allgather, Iallgather, sent, 2, MPI_INT, received, 2, MPI_INT, WORLD);

  prepare("in an allgatherv");
  for (int peer = 0; peer < size; peer++) {
    expect(places[peer], counts[peer], peer, 0);
  }
  RUN(Allgatherv, Iallgatherv, sent, counts[rank], MPI_INT, received, counts, places, MPI_INT,
      WORLD);

  prepare("in an alltoall");
  for (int peer = 0; peer < size; peer++) {
    expect(2 * peer, 2, peer, 2 * rank);
  }
  RUN(Alltoall, Ialltoall, sent, 2, MPI_INT, received, 2, MPI_INT, WORLD);

  Count own_counts[most_ranks];
  Displacement from[most_ranks], from_byte[most_ranks], to_byte[most_ranks];
  MPI_Datatype types[most_ranks];
  prepare("in an alltoallv");
  for (int peer = 0; peer < size; peer++) {
    own_counts[peer] = counts[rank];
    from[peer] = 20 * peer;
    from_byte[peer] = from[peer] * sizeof(int);
    to_byte[peer] = places[peer] * sizeof(int);
    types[peer] = MPI_INT;
    expect(places[peer], counts[peer], peer, 20 * rank);
  }
  RUN(Alltoallv, Ialltoallv, sent, own_counts, from, MPI_INT, received, counts, places, MPI_INT,
      WORLD);

  prepare("in an alltoallw");
  for (int peer = 0; peer < size; peer++) {
    expect(places[peer], counts[peer], peer, 20 * rank);
  }
  RUN(Alltoallw, Ialltoallw, sent, own_counts, from_byte, types, received, counts, to_byte, types,
      WORLD);
}

static void test_reductions(void) {
  prepare("in an allreduce");
  expect_sums(3, size, 0);
  RUN(Allreduce, Iallreduce, sent, received, 3, MPI_INT, MPI_SUM, WORLD);

  prepare("in a scan");
  expect_sums(3, rank + 1, 0);
  RUN(Scan, Iscan, sent, received, 3, MPI_INT, MPI_SUM, WORLD);

  int undefined[3];
  prepare("in an exscan");
  expect_sums(rank > 0 ? 3 : 0, rank, 0);
  RUN(Exscan, Iexscan, sent, rank > 0 ? received : undefined, 3, MPI_INT, MPI_SUM, WORLD);

  prepare("in a reduce-scatter of like blocks");
  expect_sums(2, size, 2 * rank);
  RUN(Reduce_scatter_block, Ireduce_scatter_block, sent, received, 2, MPI_INT, MPI_SUM, WORLD);

  prepare("in a reduce-scatter");
  expect_sums(counts[rank], size, rank * (rank + 1) / 2);
  RUN(Reduce_scatter, Ireduce_scatter, sent, received, counts, MPI_INT, MPI_SUM, WORLD);
}

/* On a line of ranks. What lies beyond its ends sends nothing. */
static void test_neighbours(MPI_Comm line) {
  const int peers[2] = {rank - 1, rank + 1};
  const int exists[2] = {rank > 0, rank < size - 1};
  const Count own_counts[2] = {rank + 1, rank + 1}, peer_counts[2] = {rank, rank + 2};
  const Displacement from[2] = {40, 20}, to[2] = {30, 10};
  const MPI_Aint from_byte[2] = {40 * sizeof(int), 20 * sizeof(int)};
  const MPI_Aint to_byte[2] = {30 * sizeof(int), 10 * sizeof(int)};
  const MPI_Datatype types[2] = {MPI_INT, MPI_INT};

  prepare("in a neighbour allgather");
  for (int side = 0; side < 2; side++) {
    expect(2 * side, 2 * exists[side], peers[side], 0);
  }
  RUN(Neighbor_allgather, Ineighbor_allgather, sent, 2, MPI_INT, received, 2, MPI_INT, line);

  prepare("in a neighbour allgatherv");
  for (int side = 0; side < 2; side++) {
    expect(to[side], peer_counts[side] * exists[side], peers[side], 0);
  }
  RUN(Neighbor_allgatherv, Ineighbor_allgatherv, sent, rank + 1, MPI_INT, received, peer_counts, to,
      MPI_INT, line);

  prepare("in a neighbour alltoall");
  for (int side = 0; side < 2; side++) {
    expect(2 * side, 2 * exists[side], peers[side], 2 * (1 - side));
  }
  RUN(Neighbor_alltoall, Ineighbor_alltoall, sent, 2, MPI_INT, received, 2, MPI_INT, line);

  prepare("in a neighbour alltoallv");
  for (int side = 0; side < 2; side++) {
    expect(to[side], peer_counts[side] * exists[side], peers[side], from[1 - side]);
  }
  RUN(Neighbor_alltoallv, Ineighbor_alltoallv, sent, own_counts, from, MPI_INT, received,
      peer_counts, to, MPI_INT, line);

  prepare("in a neighbour alltoallw");
  for (int side = 0; side < 2; side++) {
    expect(to[side], peer_counts[side] * exists[side], peers[side], from[1 - side]);
  }
  RUN(Neighbor_alltoallw, Ineighbor_alltoallw, sent, own_counts, from_byte, types, received,
      peer_counts, to_byte, types, line);
}

/* Rank 1 enters only when rank 0 has seen that the barrier is not complete. */
static void check_barrier_waits(MPI_Request request) {
  int is_done = 0;
  if (rank == 0 && size > 1) {
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    CHECK(!is_done);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void test_barriers(void) {
  MPI_Request request;
  context = "in a barrier";
  MPI_Recv(NULL, 0, MPI_INT, rank == 1 ? 0 : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Ibarrier(WORLD, &request);
  check_barrier_waits(request);
#if MPI_VERSION >= 4
  MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
  MPI_Recv(NULL, 0, MPI_INT, rank == 1 ? 0 : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Start(&request);
  check_barrier_waits(request);
  MPI_Request_free(&request);
#endif
}

int main(void) {
  start_test();
  CHECK(size <= most_ranks);
  for (int peer = 0; peer < size; peer++) {
    counts[peer] = peer + 1;
    places[peer] = 10 * (size - peer);
  }
  MPI_Comm line;
  const int is_periodic = 0;
  MPI_Cart_create(WORLD, 1, &size, &is_periodic, 0, &line);
  for (form = blocking; form <= (MPI_VERSION >= 4 ? persistent : nonblocking); form++) {
    test_rooted(size - 1);
    test_exchanges();
    test_reductions();
    test_neighbours(line);
  }
  test_barriers();
  MPI_Comm_free(&line);
  return MPI_Finalize();
}
