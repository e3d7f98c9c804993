/* Pi is the integral of 4 / (1 + x^2) from 0 to 1. Each rank sums some of the strips under that
 * curve, and a reduction adds up their sums. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank, size, strips = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  /* One rank decides, and tells the others. All of them make the call. */
  if (rank == 0) {
    strips = argc > 1 ? atoi(argv[1]) : 10000000;
  }
  MPI_Bcast(&strips, 1, MPI_INT, 0, MPI_COMM_WORLD);

  double part = 0, pi = 0;
  for (long strip = rank; strip < strips; strip += size) {
    const double x = (strip + 0.5) / strips;
    part += 4 / (1 + x * x) / strips;
  }
  MPI_Reduce(&part, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);

  if (rank == 0) {
    printf("pi is about %.10f\n", pi);
  }
  MPI_Finalize();
  return 0;
}
