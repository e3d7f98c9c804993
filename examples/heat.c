/* Heat spreads along a rod whose ends are kept at 0. Each rank holds a stretch of the rod, and a
 * halo: a copy of the nearest point of each neighbour, which it fetches anew before every step. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 400000, STEPS = 8, TO_LEFT = 0, TO_RIGHT = 1 };

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  /* A message to or from MPI_PROC_NULL does nothing, so the ends need no code of their own. */
  const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int right = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
  const int first = (long)POINTS * rank / size;
  const int points = (long)POINTS * (rank + 1) / size - first;

  /* u[0] and u[points + 1] are the halo. At first only the middle of the rod is hot. */
  double* u = calloc(points + 2, sizeof(double));
  for (int i = 1; i <= points; i++) {
    u[i] = first + i == POINTS / 2 ? 100 : 0;
  }

  for (int step = 1; step <= STEPS; step++) {
    MPI_Sendrecv(&u[1], 1, MPI_DOUBLE, left, TO_LEFT, &u[points + 1], 1, MPI_DOUBLE, right, TO_LEFT,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&u[points], 1, MPI_DOUBLE, right, TO_RIGHT, &u[0], 1, MPI_DOUBLE, left, TO_RIGHT,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    double before = u[0], hottest = 0;
    for (int i = 1; i <= points; i++) {
      const double here = u[i];
      u[i] += 0.25 * (before - 2 * here + u[i + 1]);
      before = here;
      hottest = u[i] > hottest ? u[i] : hottest;
    }
    if (step % 4 == 0) {
      MPI_Allreduce(MPI_IN_PLACE, &hottest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
      if (rank == 0) {
        printf("step %d: the hottest point has %.3f\n", step, hottest);
      }
    }
  }
  free(u);
  MPI_Finalize();
  return 0;
}
