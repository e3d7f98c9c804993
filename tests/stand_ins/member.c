/* Sums the ranks of its world, or of it and a program that it spawns: member [PROGRAM] */
#include "../support/check.h"

int main(int argc, char** argv) {
  MPI_Comm other, all = WORLD;
  MPI_Init(NULL, NULL);
  MPI_Comm_get_parent(&other);
  if (argc > 1) {
    MPI_Comm_spawn(argv[1], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, WORLD, &other, MPI_ERRCODES_IGNORE);
  }
  if (other != MPI_COMM_NULL) {
    MPI_Intercomm_merge(other, argc == 1, &all);
  }
  MPI_Comm_rank(all, &rank);
  int sum = rank;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, all);
  if (rank == 0) {
    printf("%d\n", sum);
  }
  return MPI_Finalize();
}
