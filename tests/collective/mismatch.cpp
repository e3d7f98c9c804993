#include <doctest/doctest.h>

#include <minimpi/doctest.hpp>
#include <thread>
#include <vector>

MPI_TEST_CASE("different collectives end the job, though an idle thread hides the deadlock", 2,
              minimpi::thread_multiple, minimpi::expect_error(MPI_ERR_OTHER)) {
  std::thread(pause).detach();
  int value = 0;
  test_rank == 1 ? MPI_Barrier(test_comm)
                 : MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, test_comm);
}

MPI_TEST_CASE("reductions are right after an error for unlike lengths", 2) {
  MPI_Comm_set_errhandler(test_comm, MPI_ERRORS_RETURN);
  const auto sum = [&](std::vector<int>& values) {
    return MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT,
                         MPI_SUM, test_comm);
  };
  for (int round = 0; round < 10; ++round) {
    MPI_Barrier(test_comm);  // Opens the board.
  }
  for (const int longer : {2, 100, 50000}) {
    CAPTURE(longer);
    std::vector<int> values(test_rank == 0 ? 1 : longer);
    CHECK(sum(values) != MPI_SUCCESS);
    for (const int count : {100, 100, 1, 50000, 100}) {
      values.assign(count, longer + test_rank);
      CHECK(sum(values) == MPI_SUCCESS);
      CHECK(values == std::vector<int>(count, 2 * longer + 1));
    }
  }
}
