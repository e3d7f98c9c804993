/* What groups, communicators and topologies say of themselves. For 5 ranks. */
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/check.h"

static int likeness(MPI_Comm one, MPI_Comm other) {
  int result = -1;
  MPI_Comm_compare(one, other, &result);
  return result;
}

static int topology_of(MPI_Comm comm) {
  int result = -1;
  MPI_Topo_test(comm, &result);
  return result;
}

static void test_likeness(void) {
  MPI_Comm same, reversed;
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &same);
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &reversed);
  CHECK(likeness(WORLD, WORLD) == MPI_IDENT && likeness(WORLD, same) == MPI_CONGRUENT);
  CHECK(likeness(WORLD, reversed) == MPI_SIMILAR && likeness(WORLD, MPI_COMM_SELF) == MPI_UNEQUAL);
  CHECK(topology_of(same) == MPI_UNDEFINED);
  MPI_Comm_free(&same);
  MPI_Comm_free(&reversed);
}

static int promises(MPI_Comm comm, const char* assertion) {
  MPI_Info used;
  MPI_Comm_get_info(comm, &used);
  return has_hint(used, assertion, "true");
}

static void test_hints(void) {
  const char *no_tag = "mpi_assert_no_any_tag", *no_source = "mpi_assert_no_any_source";
  MPI_Info info = info_with(no_tag, "true"), later = info_with(no_source, "true");
  MPI_Comm comm;
  MPI_Comm_dup_with_info(WORLD, info, &comm);
  CHECK(likeness(WORLD, comm) == MPI_CONGRUENT);
  CHECK(promises(comm, no_tag) && !promises(comm, no_source));
  MPI_Comm_set_info(comm, later);
  CHECK(promises(comm, no_tag) && promises(comm, no_source));
#if MPI_VERSION >= 4
  MPI_Comm copy;
  MPI_Request request;
  MPI_Comm_idup_with_info(comm, later, &copy, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(likeness(WORLD, copy) == MPI_CONGRUENT);
  CHECK(!promises(copy, no_tag) && promises(copy, no_source));
  MPI_Comm_free(&copy);
#endif
  MPI_Comm_free(&comm);
  MPI_Info_free(&info);
  MPI_Info_free(&later);
}

/* Frees the group. */
static void check_members(MPI_Group group, MPI_Group world, int count, const int* members) {
  int found[5], found_count = 0;
  MPI_Group_size(group, &found_count);
  CHECK(found_count == count);
  MPI_Group_translate_ranks(group, count, (int[]){0, 1, 2, 3, 4}, world, found);
  CHECK(memcmp(found, members, count * sizeof(int)) == 0);
  MPI_Group_free(&group);
}

/* The results keep the order of the first group. */
static void test_sets(void) {
  MPI_Group world, one, other, result;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 3, (int[]){4, 0, 2}, &one);
  MPI_Group_incl(world, 3, (int[]){2, 1, 4}, &other);
  MPI_Group_union(one, other, &result);
  check_members(result, world, 4, (int[]){4, 0, 2, 1});
  MPI_Group_intersection(one, other, &result);
  check_members(result, world, 2, (int[]){4, 2});
  MPI_Group_difference(one, other, &result);
  check_members(result, world, 1, (int[]){0});
  MPI_Group_free(&one);
  MPI_Group_free(&other);
  MPI_Group_free(&world);
}

static void test_two_groups(void) {
  const int odd_ranks[] = {1, 3};
  MPI_Group world, sides[2];
  int own = -1;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_excl(world, 2, odd_ranks, &sides[0]);
  MPI_Group_incl(world, 2, odd_ranks, &sides[1]);
  MPI_Group_rank(sides[0], &own);
  CHECK(own == (rank % 2 == 0 ? rank / 2 : MPI_UNDEFINED));
#if MPI_VERSION >= 4
  MPI_Comm between;
  MPI_Group remote;
  int result = 0;
  MPI_Intercomm_create_from_groups(sides[rank % 2], 0, sides[1 - rank % 2], 0, "sides",
                                   MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &between);
  MPI_Comm_remote_size(between, &result);
  CHECK(result == 2 + rank % 2);
  MPI_Comm_remote_group(between, &remote);
  MPI_Group_compare(remote, sides[1 - rank % 2], &result);
  CHECK(result == MPI_IDENT);
  MPI_Allreduce(&rank, &result, 1, MPI_INT, MPI_SUM, between);
  CHECK(result == (rank % 2 == 0 ? 1 + 3 : 0 + 2 + 4));
  MPI_Group_free(&remote);
  MPI_Comm_free(&between);
#endif
  MPI_Group_free(&sides[0]);
  MPI_Group_free(&sides[1]);
  MPI_Group_free(&world);
}

/* A mapping gives four of the ranks one place each. */
static void check_mapping(int place) {
  int places = place == MPI_UNDEFINED ? 0 : 1 << place;
  MPI_Allreduce(MPI_IN_PLACE, &places, 1, MPI_INT, MPI_SUM, WORLD);
  CHECK(places == 15);
}

static void test_grid(void) {
  const int sides[] = {2, 2}, wraps[] = {0, 1};
  int number, own_sides[2], own_wraps[2], place[2];
  MPI_Comm grid;
  MPI_Cart_map(WORLD, 2, sides, wraps, &number);
  check_mapping(number);
  MPI_Cart_create(WORLD, 2, sides, wraps, 0, &grid);
  CHECK((grid == MPI_COMM_NULL) == (rank == 4));
  if (grid != MPI_COMM_NULL) {
    MPI_Cartdim_get(grid, &number);
    CHECK(topology_of(grid) == MPI_CART && number == 2);
    MPI_Cart_get(grid, 2, own_sides, own_wraps, place);
    CHECK(own_sides[0] == 2 && own_sides[1] == 2 && !own_wraps[0] && own_wraps[1]);
    CHECK(place[0] == rank / 2 && place[1] == rank % 2);
    MPI_Cart_coords(grid, 2, 2, place);
    CHECK(place[0] == 1 && place[1] == 0);
    MPI_Cart_rank(grid, (int[]){1, -1}, &number);
    CHECK(number == 3);
    MPI_Comm_free(&grid);
  }
}

/* A star, with rank 1 at its centre. */
static void test_graph(void) {
  const int ends[] = {1, 4, 5, 6}, edges[] = {1, 3, 0, 2, 1, 1};
  int nodes, number, own_ends[4], own_edges[6];
  MPI_Comm graph;
  MPI_Graph_map(WORLD, 4, ends, edges, &number);
  check_mapping(number);
  MPI_Graph_create(WORLD, 4, ends, edges, 0, &graph);
  CHECK((graph == MPI_COMM_NULL) == (rank == 4));
  if (graph != MPI_COMM_NULL) {
    MPI_Graphdims_get(graph, &nodes, &number);
    CHECK(topology_of(graph) == MPI_GRAPH && nodes == 4 && number == 6);
    MPI_Graph_get(graph, 4, 6, own_ends, own_edges);
    CHECK(memcmp(own_ends, ends, sizeof ends) == 0 && memcmp(own_edges, edges, sizeof edges) == 0);
    MPI_Graph_neighbors_count(graph, 1, &number);
    MPI_Graph_neighbors(graph, 1, 3, own_edges);
    CHECK(number == 3 && own_edges[0] == 3 && own_edges[1] == 0 && own_edges[2] == 2);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, own_edges, 1, MPI_INT, graph);
    CHECK(own_edges[0] == (rank == 1 ? 3 : 1));
    MPI_Comm_free(&graph);
  }
}

static void test_distributed_graph(void) {
  const int in_weight = 10 + left, out_weight = 10 + rank;
  int in, out, is_weighted, weights[2];
  MPI_Comm ring;
  MPI_Dist_graph_create_adjacent(WORLD, 1, &left, &in_weight, 1, &right, &out_weight, MPI_INFO_NULL,
                                 0, &ring);
  MPI_Dist_graph_neighbors_count(ring, &in, &out, &is_weighted);
  CHECK(topology_of(ring) == MPI_DIST_GRAPH && in == 1 && out == 1 && is_weighted);
  MPI_Dist_graph_neighbors(ring, 1, &in, &weights[0], 1, &out, &weights[1]);
  CHECK(in == left && out == right && weights[0] == in_weight && weights[1] == out_weight);
  MPI_Comm_free(&ring);
}

/* Ranks 0 and 1, over a port of the loopback interface that rank 0 opens. */
static int connect_pair(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t length = sizeof address;
  const int own = socket(AF_INET, SOCK_STREAM, 0);
  if (rank == 1) {
    MPI_Recv(&address, sizeof address, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(connect(own, (struct sockaddr*)&address, length) == 0);
    return own;
  }
  CHECK(bind(own, (struct sockaddr*)&address, length) == 0 && listen(own, 1) == 0);
  CHECK(getsockname(own, (struct sockaddr*)&address, &length) == 0);
  MPI_Send(&address, sizeof address, MPI_BYTE, 1, 0, WORLD);
  const int connection = accept(own, NULL, NULL);
  close(own);
  return connection;
}

static void test_join(void) {
  const int connection = connect_pair();
  int value = rank;
  char letter = 0;
  MPI_Comm pair;
  MPI_Comm_join(connection, &pair);
  MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, 0, 0, 0, pair, MPI_STATUS_IGNORE);
  CHECK(value == 1 - rank);
  /* The call leaves nothing of its own in the socket. */
  CHECK(write(connection, "x", 1) == 1 && read(connection, &letter, 1) == 1 && letter == 'x');
  MPI_Comm_disconnect(&pair);
  CHECK(pair == MPI_COMM_NULL);
  close(connection);
}

static void test_spawn(const char* program) {
  MPI_Comm children;
  int codes[2] = {-1, -1}, sum = 0;
  MPI_Comm_spawn(program, MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, WORLD, &children, codes);
  CHECK(codes[0] == MPI_SUCCESS && codes[1] == MPI_SUCCESS);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, children);
  CHECK(sum == 100 + 101);
  MPI_Comm_disconnect(&children);
}

static void be_child(MPI_Comm parents) {
  const int own = 100 + rank;
  int sum = 0;
  MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, parents);
  CHECK(size == 2 && sum == 0 + 1 + 2 + 3 + 4);
  MPI_Comm_disconnect(&parents);
}

int main(int argc, char** argv) {
  MPI_Comm parents;
  start_test();
  MPI_Comm_get_parent(&parents);
  if (parents != MPI_COMM_NULL) {
    be_child(parents);
    return MPI_Finalize();
  }
  CHECK(size == 5);
  test_likeness();
  test_hints();
  test_sets();
  test_two_groups();
  test_grid();
  test_graph();
  test_distributed_graph();
  test_spawn(argv[0]);
  if (rank < 2) {
    test_join();
  }
  return MPI_Finalize();
}
