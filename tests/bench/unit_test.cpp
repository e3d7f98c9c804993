// Many small cases on 4 ranks. bench.py divides the time of the whole program by their number.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <minimpi/doctest.hpp>

#define TEN_TIMES(size) size, size, size, size, size, size, size, size, size, size

// Each number of ranks is a job of its own, just as a case is.
MPI_TEST_CASE("sums", TEN_TIMES(4), TEN_TIMES(4), TEN_TIMES(4), TEN_TIMES(4), TEN_TIMES(4)) {
  int total = test_rank;
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, test_comm);
  CHECK(total == 6);
  if (test_rank == 0) {
    std::puts("ran a case");
  }
}
