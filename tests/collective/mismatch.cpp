#include <doctest/doctest.h>

#include <minimpi/doctest.hpp>
#include <thread>

MPI_TEST_CASE("different collectives end the job, though an idle thread hides the deadlock", 2,
              minimpi::thread_multiple, minimpi::expect_error(MPI_ERR_OTHER)) {
  std::thread(pause).detach();
  int value = 0;
  test_rank == 1 ? MPI_Barrier(test_comm)
                 : MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, test_comm);
}
