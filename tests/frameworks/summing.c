/* With an argument, the ranks disagree on the operation, which only --check notices. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank, total;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(&rank, &total, 1, MPI_INT, argc > 1 && rank == 1 ? MPI_MAX : MPI_SUM, MPI_COMM_WORLD);
  return MPI_Finalize();
}
