/* As in a real code, all of wrapped.c's communication goes through these. */
#pragma once

#include <mpi.h>

void send_to(int rank, int tag, MPI_Datatype type);
void receive_from(int rank, int tag, MPI_Comm comm);
void sum_all(int* value);
MPI_Comm copy_world(void);
/* Right only if sends are buffered. */
void careless_exchange(int other);
