// The code under test.
#pragma once

#include <mpi.h>

/// The mean of one value from each rank.
inline double mean(double value, MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, comm);
  return value / size;
}
