/* Steps in which a team makes a collective call. Nonblocking ones stay pending over later steps. */
#pragma once

#include "data.h"

enum { most_pending = 4 };

static struct {
  MPI_Request requests[most_pending];
  Data data[most_pending][2];
  int count;
} pending;

static void complete_collectives(int way) {
  complete(pending.count, pending.requests, way);
  for (int i = 0; i < pending.count; i++) {
    check_and_free(pending.data[i][0]);
    check_and_free(pending.data[i][1]);
  }
  pending.count = 0;
}

typedef struct {
  Team team;
  int root, key, is_in_place;
  Layout sent, received;
  MPI_Request* request; /* Null for a blocking call. */
  Data in, out;
} Collective;

#define CALL(call, blocking_call, nonblocking_call, ...)                         \
  (call->request ? nonblocking_call(__VA_ARGS__, call->team.comm, call->request) \
                 : blocking_call(__VA_ARGS__, call->team.comm))

static void make_buffers(Collective* call, int blocks_in, int blocks_out) {
  call->in = make_data(call->sent, blocks_in);
  call->out = make_data(call->received, blocks_out);
}

static void broadcast(Collective* call) {
  const int is_root = call->team.rank == call->root;
  make_buffers(call, 1, 1);
  const Data data = is_root ? call->in : call->out;
  (is_root ? fill : expect)(data, 0, call->key);
  CALL(call, MPI_Bcast, MPI_Ibcast, BUFFER(data), call->root);
}

static void gather(Collective* call) {
  make_buffers(call, 1, call->team.size);
  fill(call->in, 0, call->key + call->team.rank);
  for (int peer = 0; peer < call->team.size && call->team.rank == call->root; peer++) {
    expect(call->out, peer, call->key + peer);
  }
  CALL(call, MPI_Gather, MPI_Igather, BUFFER(call->in), BUFFER(call->out), call->root);
}

static void scatter(Collective* call) {
  make_buffers(call, call->team.size, 1);
  for (int peer = 0; peer < call->team.size && call->team.rank == call->root; peer++) {
    fill(call->in, peer, call->key + peer);
  }
  expect(call->out, 0, call->key + call->team.rank);
  CALL(call, MPI_Scatter, MPI_Iscatter, BUFFER(call->in), BUFFER(call->out), call->root);
}

static void allgather(Collective* call) {
  make_buffers(call, 1, call->team.size);
  for (int peer = 0; peer < call->team.size; peer++) {
    expect(call->out, peer, call->key + peer);
  }
  if (call->is_in_place) {
    fill(call->out, call->team.rank, call->key + call->team.rank);
    CALL(call, MPI_Allgather, MPI_Iallgather, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL,
         BUFFER(call->out));
  } else {
    fill(call->in, 0, call->key + call->team.rank);
    CALL(call, MPI_Allgather, MPI_Iallgather, BUFFER(call->in), BUFFER(call->out));
  }
}

static void alltoall(Collective* call) {
  make_buffers(call, call->team.size, call->team.size);
  for (int peer = 0; peer < call->team.size; peer++) {
    fill(call->in, peer, call->key + most_ranks * call->team.rank + peer);
    expect(call->out, peer, call->key + most_ranks * peer + call->team.rank);
  }
  CALL(call, MPI_Alltoall, MPI_Ialltoall, BUFFER(call->in), BUFFER(call->out));
}

/* Sets up a sum of unsigned numbers over the first `summands` ranks, and returns its count.
 * Rank r gives r + 1 times what rank 0 does. */
static int prepare_sum(Collective* call, int summands) {
  const int count = call->sent.length / 4 + (call->sent.length % 4 == 1);
  call->sent = call->received = (Layout){plain, 4 * count, 1};
  make_buffers(call, 1, 1);
  for (int i = 0; i < count; i++) {
    const unsigned item = call->key + 2654435761U * i, own = item * (call->team.rank + 1);
    ((unsigned*)call->in.bytes)[i] = ((unsigned*)call->in.expected)[i] = own;
    if (summands > 0) {
      ((unsigned*)call->out.bytes)[i] = call->is_in_place ? own : 0;
      ((unsigned*)call->out.expected)[i] = item * (summands * (summands + 1) / 2);
    }
  }
  return count;
}

#define SUM(call, count, has_result)                                                         \
  (call->is_in_place && has_result ? MPI_IN_PLACE : call->in.bytes), call->out.bytes, count, \
      MPI_UNSIGNED, MPI_SUM

static void reduce(Collective* call) {
  const int is_root = call->team.rank == call->root;
  const int count = prepare_sum(call, is_root ? call->team.size : 0);
  CALL(call, MPI_Reduce, MPI_Ireduce, SUM(call, count, is_root), call->root);
}

static void allreduce(Collective* call) {
  const int count = prepare_sum(call, call->team.size);
  CALL(call, MPI_Allreduce, MPI_Iallreduce, SUM(call, count, 1));
}

static void scan(Collective* call) {
  const int count = prepare_sum(call, call->team.rank + 1);
  CALL(call, MPI_Scan, MPI_Iscan, SUM(call, count, 1));
}

static void collective_step(Team team) {
  /* Reductions come more often, as a communicator's board opens only after several. */
  static const struct {
    void (*make)(Collective*);
    int has_block_for_each;
  } kinds[] = {{broadcast, 0}, {gather, 1},    {scatter, 1},  {allgather, 1},
               {alltoall, 1},  {scan, 0},      {reduce, 0},   {reduce, 0},
               {allreduce, 0}, {allreduce, 0}, {allreduce, 0}};
  const int kind = draw(LENGTH(kinds)), is_blocking = draw(3) > 0, way = draw(ways_to_complete);
  Collective call = {.team = team};
  call.root = draw(team.size);
  call.key = draw(1 << 30);
  call.is_in_place = draw(2);
  call.sent =
      draw_layout(draw_length(kinds[kind].has_block_for_each ? 262144 / team.size : 524288));
  call.received = draw_layout(call.sent.length);
  /* All ranks complete at the same step, when each has begun all that the others wait for. */
  static int begun_by_any;
  if (!is_blocking && begun_by_any++ % most_pending == 0) {
    complete_collectives(way);
  }
  if (team.rank < 0) {
    return;
  }
  call.request = is_blocking ? NULL : &pending.requests[pending.count];
  kinds[kind].make(&call);
  if (is_blocking) {
    check_and_free(call.in);
    check_and_free(call.out);
  } else {
    pending.data[pending.count][0] = call.in;
    pending.data[pending.count++][1] = call.out;
  }
}
