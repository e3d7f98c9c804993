#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <minimpi/doctest.hpp>

#include "mean.hpp"

MPI_TEST_CASE("the mean of the ranks is the middle one", 1, 3, 5) {
  CHECK(mean(test_rank, test_comm) == test_nb_procs / 2);
}

MPI_TEST_CASE("it needs a communicator", 2, minimpi::expect_error(MPI_ERR_COMM)) {
  mean(1, MPI_COMM_NULL);
}

MPI_TEST_CASE("every rank must call it", 2, minimpi::expect_deadlock) {
  if (test_rank == 0) {
    mean(1, test_comm);
  }
}
