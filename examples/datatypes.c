/* A datatype says which parts of a buffer a message is about. Here a "darray" type picks one rank's
 * block of an array. Six numbers in blocks of two leave nothing for a fourth rank. */
#include <mpi.h>
#include <stdio.h>

enum { LENGTH = 6 };

static MPI_Datatype block_of(int rank, int size) {
  const int length = LENGTH, distribution = MPI_DISTRIBUTE_BLOCK, width = MPI_DISTRIBUTE_DFLT_DARG;
  MPI_Datatype block;
  MPI_Type_create_darray(size, rank, 1, &length, &distribution, &width, &size, MPI_ORDER_C, MPI_INT,
                         &block);
  MPI_Type_commit(&block);
  return block;
}

int main(int argc, char** argv) {
  int rank, size, own[LENGTH], all[LENGTH] = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  /* Each rank writes its number everywhere, but sends only its block. */
  for (int i = 0; i < LENGTH; i++) {
    own[i] = rank;
  }
  MPI_Request request;
  MPI_Datatype block = block_of(rank, size);
  MPI_Isend(own, 1, block, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Type_free(&block);

  for (int sender = 0; rank == 0 && sender < size; sender++) {
    MPI_Status status;
    int blocks, numbers;
    block = block_of(sender, size);
    MPI_Recv(all, 1, block, sender, 0, MPI_COMM_WORLD, &status);
    /* The count is in whole datatypes, the elements in ints. For an empty block both are 0. */
    MPI_Get_count(&status, block, &blocks);
    MPI_Get_elements(&status, block, &numbers);
    printf("from rank %d: count %d, elements %d\n", sender, blocks, numbers);
    MPI_Type_free(&block);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  if (rank == 0) {
    printf("owners: %d %d %d %d %d %d\n", all[0], all[1], all[2], all[3], all[4], all[5]);
  }
  MPI_Finalize();
  return 0;
}
