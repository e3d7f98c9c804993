#include <gtest/gtest.h>
#include <minimpi/gtest.hpp>

#include "mean.hpp"

MPI_TEST(Mean, OfTheRanksIsTheMiddleOne, 1, 3, 5) {
  EXPECT_EQ(mean(test_rank, test_comm), test_nb_procs / 2);
}

MPI_TEST(Mean, NeedsACommunicator, 2, minimpi::expect_error(MPI_ERR_COMM)) {
  mean(1, MPI_COMM_NULL);
}
