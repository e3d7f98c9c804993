/* A token goes three times round a ring, and each rank adds one to it. */
#include <mpi.h>
#include <stdio.h>

enum { LAPS = 3, TAG = 0 };

int main(int argc, char** argv) {
  int rank, size, token = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < 2) {
    fprintf(stderr, "a ring needs at least 2 ranks\n");
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  const int previous = (rank + size - 1) % size, next = (rank + 1) % size;

  /* Rank 0 sends first and the others receive first; else all would wait for each other. */
  for (int lap = 0; lap < LAPS; lap++) {
    if (rank != 0) {
      MPI_Recv(&token, 1, MPI_INT, previous, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    token++;
    MPI_Send(&token, 1, MPI_INT, next, TAG, MPI_COMM_WORLD);
    if (rank == 0) {
      MPI_Recv(&token, 1, MPI_INT, previous, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }

  if (rank == 0) {
    printf("the token made %d hops\n", token);
  }
  MPI_Finalize();
  return 0;
}
