/* Broken on purpose. Rank 0 collects a square from each other rank. Higher ranks take longer, so
 * the answers nearly always come in order. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  int rank, size, square, wrong = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank == 0) {
    for (int sender = 1; sender < size; sender++) {
      MPI_Recv(&square, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      printf("%d squared is %d\n", sender, square);
      wrong |= square != sender * sender;
    }
  } else {
    usleep(10000 * rank);
    square = rank * rank;
    MPI_Send(&square, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return wrong;
}
