// As a user of doctest's own MPI extension has it, but for the include.
#define DOCTEST_CONFIG_IMPLEMENT
#include <minimpi/doctest.hpp>

MPI_TEST_CASE("passes", 2) {
  MPI_CHECK(1, test_rank == 1);
  MPI_REQUIRE_FALSE(0, test_nb_procs == 1);
}

MPI_TEST_CASE("fails", 3) {
  MPI_CHECK(2, test_rank == 0);
}

int main(int argc, char** argv) {
  doctest::mpi_init_thread(argc, argv, MPI_THREAD_MULTIPLE);
  doctest::Context context;
  context.setOption("reporters", "MpiConsoleReporter");
  context.applyCommandLine(argc, argv);
  const int result = context.run();
  doctest::mpi_finalize();
  return result;
}
