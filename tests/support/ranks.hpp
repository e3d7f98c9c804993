// For doctest cases that every rank of a job runs, in the same order, between MPI_Init and
// MPI_Finalize. With MINIMPI_TEST_THREADS set, the job asks for MPI_THREAD_MULTIPLE.
#pragma once

#include <doctest/doctest.h>
#include <mpi.h>

inline int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}
