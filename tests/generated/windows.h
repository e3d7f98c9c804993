/* Steps in which a team puts, accumulates and gets, through a window of its own. */
#pragma once

#include "data.h"

enum Epoch { fenced, exposed, locked, all_locked, epochs };

typedef struct {
  Team team;
  MPI_Win window;
  int origin, target; /* Each rank accesses one other, and is accessed by one. */
} Ring;

static MPI_Group group_of_one(Team team, int member) {
  MPI_Group whole, group;
  MPI_Comm_group(team.comm, &whole);
  MPI_Group_incl(whole, 1, &member, &group);
  MPI_Group_free(&whole);
  return group;
}

static void open_epoch(Ring ring, enum Epoch epoch) {
  MPI_Barrier(ring.team.comm); /* The epoch before has ended on all ranks. */
  if (epoch == fenced) {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, ring.window);
  } else if (epoch == exposed) {
    MPI_Group origin = group_of_one(ring.team, ring.origin);
    MPI_Group target = group_of_one(ring.team, ring.target);
    MPI_Win_post(origin, 0, ring.window);
    MPI_Win_start(target, 0, ring.window);
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
  } else if (epoch == locked) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, ring.target, 0, ring.window);
  } else {
    MPI_Win_lock_all(0, ring.window);
  }
}

static void close_epoch(Ring ring, enum Epoch epoch) {
  if (epoch == fenced) {
    MPI_Win_fence(MPI_MODE_NOSUCCEED, ring.window);
  } else if (epoch == exposed) {
    MPI_Win_complete(ring.window);
    MPI_Win_wait(ring.window);
  } else if (epoch == locked) {
    MPI_Win_unlock(ring.target, ring.window);
  } else {
    MPI_Win_unlock_all(ring.window);
  }
}

static void window_step(Team team) {
  const int is_allocated = draw(2), distance = draw(team.size), key = draw(1 << 30);
  const int length = draw_length(131072);
  enum Epoch epoch[3];
  Layout layout[4];
  for (int i = 0; i < LENGTH(epoch); i++) {
    epoch[i] = draw(epochs);
  }
  for (int i = 0; i < LENGTH(layout); i++) {
    layout[i] = draw_layout(length);
  }
  if (team.rank < 0) {
    return;
  }
  Ring ring = {.team = team,
               .origin = (team.rank + team.size - distance) % team.size,
               .target = (team.rank + distance) % team.size};
  const Data exposed_data = make_data(layout[0], 1), put = make_data(layout[1], 1);
  const Data mask = make_data(layout[2], 1), got = make_data(layout[3], 1);
  unsigned char* memory = exposed_data.bytes;
  if (is_allocated) {
    MPI_Win_allocate(exposed_data.room, 1, MPI_INFO_NULL, team.comm, &memory, &ring.window);
    memset(memory, unwritten, exposed_data.room);
  } else {
    MPI_Win_create(memory, exposed_data.room, 1, MPI_INFO_NULL, team.comm, &ring.window);
  }
  fill(put, 0, key + team.rank);
  fill(mask, 0, key - 1);
  expect(got, 0, key + team.rank);
  expect(exposed_data, 0, key + ring.origin);
  for (int i = 0; i < length; i++) {
    got.expected[place_of(got.layout, i)] ^= mask.bytes[place_of(mask.layout, i)];
    exposed_data.expected[place_of(layout[0], i)] ^= mask.bytes[place_of(mask.layout, i)];
  }

#define TARGET ring.target, 0, exposed_data.count, exposed_data.type
  open_epoch(ring, epoch[0]);
  MPI_Put(BUFFER(put), TARGET, ring.window);
  close_epoch(ring, epoch[0]);
  open_epoch(ring, epoch[1]);
  MPI_Accumulate(BUFFER(mask), TARGET, MPI_BXOR, ring.window);
  close_epoch(ring, epoch[1]);
  open_epoch(ring, epoch[2]);
  MPI_Get(BUFFER(got), TARGET, ring.window);
  close_epoch(ring, epoch[2]);
#undef TARGET

  MPI_Barrier(team.comm);
  MPI_Win_lock(MPI_LOCK_SHARED, team.rank, 0, ring.window);
  memmove(exposed_data.bytes, memory, exposed_data.room);
  MPI_Win_unlock(team.rank, ring.window);
  MPI_Win_free(&ring.window);
  check_and_free(exposed_data);
  check_and_free(put);
  check_and_free(mask);
  check_and_free(got);
}
