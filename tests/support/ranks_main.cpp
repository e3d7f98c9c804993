#include <cstdlib>

#include "ranks.hpp"

int main(int argc, char** argv) {
  const bool has_threads = std::getenv("MINIMPI_TEST_THREADS") != nullptr;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  doctest::Context context;
  context.setOption("minimal", world_rank() != 0);
  if (world_size() == 1) {
    context.addFilter("test-suite-exclude", needs_two_ranks);
  }
  context.applyCommandLine(argc, argv);
  const int result = context.run();
  MPI_Finalize();
  return result;
}
