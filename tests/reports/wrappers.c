#include "wrappers.h"

void send_to(int rank, int tag, MPI_Datatype type) {
  const int value = 0;
  MPI_Send(&value, 1, type, rank, tag, MPI_COMM_WORLD); /* the send */
}

void receive_from(int rank, int tag, MPI_Comm comm) {
  int value = 0;
  MPI_Recv(&value, 1, MPI_INT, rank, tag, comm, MPI_STATUS_IGNORE); /* the receive */
}

void sum_all(int* value) {
  MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* the sum */
}

MPI_Comm copy_world(void) {
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy); /* the copy */
  return copy;
}

void careless_exchange(int other) {
  send_to(other, 0, MPI_INT);
  receive_from(other, 0, MPI_COMM_WORLD);
}
