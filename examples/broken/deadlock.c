/* Broken on purpose. Rank 1 should send rank 0 a number. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank, number = 42;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    MPI_Recv(&number, 1, MPI_INT, 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("rank 0 got %d\n", number);
  } else if (rank == 1) {
    MPI_Send(&number, 1, MPI_INT, 0, 8, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
