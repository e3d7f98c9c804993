/* Requests that were made far apart keep their own data, whatever counter has wrapped meanwhile. */
#include "support/check.h"

/* The ranks start the two in opposite orders. */
static void start_crosswise(MPI_Request requests[2]) {
  MPI_Start(&requests[rank]);
  MPI_Start(&requests[1 - rank]);
}

static void finish(MPI_Request requests[2]) {
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

/* A tag holds the low 21 bits of a collective's number. */
static void broadcasts_far_apart(void) {
  MPI_Request requests[2];
  int values[2] = {rank == 0 ? 111 : 0, rank == 0 ? 222 : 0};
  MPI_Bcast_init(&values[0], 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &requests[0]);
  for (int call = 1; call < 1 << 21; call++) {
    MPI_Bcast(NULL, 0, MPI_INT, 0, WORLD);
  }
  MPI_Bcast_init(&values[1], 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &requests[1]);
  start_crosswise(requests);
  finish(requests);
  CHECK(values[0] == 111 && values[1] == 222);
}

static void make_pair(int* value, MPI_Request* request) {
  if (rank == 0) {
    MPI_Psend_init(value, 1, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, request);
  } else {
    MPI_Precv_init(value, 1, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, request);
  }
}

static void partitioned_pairs_far_apart(int distance) {
  MPI_Request requests[2];
  int values[2] = {rank == 0 ? 111 : 0, rank == 0 ? 222 : 0};
  make_pair(&values[0], &requests[0]);
  for (int made = 1; made < distance; made++) {
    make_pair(&values[1], &requests[1]);
    MPI_Request_free(&requests[1]);
  }
  make_pair(&values[1], &requests[1]);
  start_crosswise(requests);
  for (int index = 0; rank == 0 && index < 2; index++) {
    MPI_Pready(0, requests[index]);
  }
  finish(requests);
  CHECK(values[0] == 111 && values[1] == 222);
}

int main(void) {
  start_test();
  CHECK(size == 2);
  broadcasts_far_apart();
  for (int distance = 1; distance <= 1 << 13; distance *= 2) {
    partitioned_pairs_far_apart(distance);
  }
  return MPI_Finalize();
}
