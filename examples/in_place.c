/* Each rank sorts its share of some numbers into a histogram. An in-place allreduce then leaves the
 * sum of all the histograms on every rank, in the same array. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank, size, histogram[10] = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  for (int number = rank; number < 1000; number += size) {
    histogram[number * number % 10]++;
  }
  /* Passing `histogram` twice would be an error: the two buffers may not overlap. */
  MPI_Allreduce(MPI_IN_PLACE, histogram, 10, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

  if (rank == size - 1) {
    printf("last digits of 1000 squares:");
    for (int digit = 0; digit < 10; digit++) {
      printf(" %d", histogram[digit]);
    }
    printf("\n");
  }
  MPI_Finalize();
  return 0;
}
