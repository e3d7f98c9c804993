/* Broken on purpose. It runs to its end, but should print 21.0. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    float temperature;
    MPI_Recv(&temperature, 1, MPI_FLOAT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("the temperature is %4.1f\n", temperature);
  } else if (rank == 1) {
    int reading = 21;
    MPI_Send(&reading, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
