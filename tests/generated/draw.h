/* Every rank draws the same numbers from the seed, and so knows what all the others do. */
#pragma once

#include <stdint.h>

#include "support/check.h"

enum { most_ranks = 24 };

static uint64_t random_state;

/* From 0 to `choices` - 1, by a linear congruential generator. Its high bits are the best. */
static int draw(int choices) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (int)((random_state >> 33) % choices);
}

/* A length in bytes, up to about `most`. Mostly it is at or beside one where the protocol changes:
 * a slot, a small cell, a large cell, the eager limit, a chunk of a reduction, the belt. */
static int draw_length(int most) {
  static const int boundaries[] = {1,     32,    1024,  2048,   4096,  8192,
                                   16384, 32768, 65536, 131072, 524288};
  int choices = 0;
  while (choices < LENGTH(boundaries) && boundaries[choices] <= most) {
    choices++;
  }
  const int boundary = boundaries[draw(choices)];
  return draw(4) == 0 ? draw(boundary + boundary / 2) : boundary - 1 + draw(3);
}

/* A communicator. On ranks outside it, `comm` is null and `rank` is -1. */
typedef struct {
  MPI_Comm comm;
  int rank, size;
} Team;

/* Some of the world's ranks, in any order. */
static Team draw_team(void) {
  int order[most_ranks];
  for (int i = 0; i < size; i++) {
    const int other = draw(i + 1);
    order[i] = i;
    order[i] = order[other];
    order[other] = i;
  }
  Team team = {.size = size - draw(size / 2 + 1)};
  team.rank = order[rank] < team.size ? order[rank] : -1;
  MPI_Comm_split(WORLD, team.rank < 0 ? MPI_UNDEFINED : 0, team.rank, &team.comm);
  return team;
}

/* Completes the requests in one of the ways that there are. */
enum { ways_to_complete = 5 };

static void complete(int count, MPI_Request* requests, int way) {
  int index = 0, is_done = 0;
  int* indices = malloc((count + 1) * sizeof *indices);
  while (!is_done) {
    if (way == 0) {
      is_done = MPI_Waitall(count, requests, MPI_STATUSES_IGNORE) == MPI_SUCCESS;
    } else if (way == 1) {
      MPI_Testall(count, requests, &is_done, MPI_STATUSES_IGNORE);
    } else if (way == 2) {
      MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
    } else if (way == 3) {
      MPI_Waitsome(count, requests, &index, indices, MPI_STATUSES_IGNORE);
    } else {
      MPI_Testsome(count, requests, &index, indices, MPI_STATUSES_IGNORE);
    }
    is_done |= index == MPI_UNDEFINED;
  }
  free(indices);
}
