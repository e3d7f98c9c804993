// Asking where the other ranks' memory lies.

#include <vector>

#include "support/ranks.hpp"

namespace {

TEST_CASE("MPI_PROC_NULL stands for the first rank with memory, even if that is out of reach") {
  std::vector<char> memory(10 + world_rank());
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(memory.data(), std::ssize(memory), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  const auto query = [&](int rank) {
    std::pair<MPI_Aint, void*> found;
    int unit = 0;
    MPI_Win_shared_query(window, rank, &found.first, &unit, static_cast<void*>(&found.second));
    return found;
  };
  CHECK(query(MPI_PROC_NULL) == query(0));
  CHECK(query(world_rank()).second == memory.data());
  MPI_Win_free(&window);
}

}  // namespace
