// For doctest cases that every rank of a job runs, in the same order, between MPI_Init and
// MPI_Finalize. With MINIMPI_TEST_THREADS set, the job asks for MPI_THREAD_MULTIPLE.
#pragma once

#include <doctest/doctest.h>
#include <mpi.h>

/// The test suite of the cases that a job of one rank skips.
constexpr const char* needs_two_ranks = "needs two ranks";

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

/// The neighbours in a ring of all ranks.
inline int next_rank() {
  return (world_rank() + 1) % world_size();
}

inline int previous_rank() {
  return (world_rank() + world_size() - 1) % world_size();
}

inline int class_of(int error_code) {
  int error_class = -1;
  MPI_Error_class(error_code, &error_class);
  return error_class;
}

/// For as long as it lives, calls return their errors.
struct ErrorsReturn {
  ErrorsReturn() { set(MPI_ERRORS_RETURN); }
  ErrorsReturn(const ErrorsReturn&) = delete;
  ErrorsReturn& operator=(const ErrorsReturn&) = delete;
  ~ErrorsReturn() { set(MPI_ERRORS_ARE_FATAL); }

  static void set(MPI_Errhandler handler) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  }
};
