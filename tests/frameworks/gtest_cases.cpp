// Tests that pass, and tests that fail in each way. frameworks.py looks at what GoogleTest reports.
#include <gtest/gtest.h>

#include <csignal>
#include <minimpi/gtest.hpp>

class GoodFixture : public testing::Test {
 protected:
  void SetUp() override { MPI_Comm_dup(MPI_COMM_WORLD, &copy); }
  void TearDown() override { MPI_Comm_free(&copy); }

  MPI_Comm copy = MPI_COMM_NULL;
};

TEST(Good, Plain) {
  int is_initialized = 1;
  MPI_Initialized(&is_initialized);
  EXPECT_EQ(is_initialized, 0);
}

MPI_TEST_F(GoodFixture, Sums, 1, 4) {
  int total = 1;
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, copy);
  EXPECT_EQ(total, test_nb_procs);
}

MPI_TEST(Good, Error, 2, minimpi::expect_error(MPI_ERR_COMM)) {
  MPI_Barrier(MPI_COMM_NULL);
}

MPI_TEST(Good, Skips, 2) {
  GTEST_SKIP() << "not today";
}

MPI_TEST(Bad, Expect, 3) {
  EXPECT_NE(test_rank, 1);  // the expectation
}

MPI_TEST(Bad, Assert, 3) {
  ASSERT_NE(test_rank, 2);  // the assertion
  MPI_Barrier(test_comm);
}

MPI_TEST(Bad, Crash, 2) {
  if (test_rank == 1) {
    std::raise(SIGSEGV);  // the crash
  }
}

MPI_TEST(Bad, Deadlock, 2) {
  MPI_Probe(1 - test_rank, 0, test_comm, MPI_STATUS_IGNORE);  // the probe
}

MPI_TEST(Race, FirstComesFirst, 3) {
  if (test_rank > 0) {
    MPI_Send(&test_rank, 1, MPI_INT, 0, 0, test_comm);
  }
  for (int sender = 1, got = 0; test_rank == 0 && sender < 3; ++sender) {
    MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, test_comm, MPI_STATUS_IGNORE);
    EXPECT_EQ(got, sender);
  }
}
