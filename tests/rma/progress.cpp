// What passive targets need not do, and locks that can never be had.
#include <doctest/doctest.h>
#include <sched.h>

#include <minimpi/doctest.hpp>

namespace {

int* allocate_flag(MPI_Win& window) {
  int* flag = nullptr;
  MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&flag),
                   &window);
  *flag = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  return flag;
}

}  // namespace

MPI_TEST_CASE("an access to an allocated window completes while its target computes", 2) {
  MPI_Win window = MPI_WIN_NULL;
  const int* flag = allocate_flag(window);
  const int step = 3;
  for (int round = 0; round < 2 && test_rank == 0; ++round) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    MPI_Accumulate(&step, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_unlock(1, window);
  }
  while (test_rank == 1 && __atomic_load_n(flag, __ATOMIC_ACQUIRE) < 2 * step) {
    sched_yield();
  }
  MPI_CHECK(1, *flag == 6);
  MPI_Win_free(&window);
}

MPI_TEST_CASE("a cycle of locks is a deadlock", 2, minimpi::expect_deadlock) {
  MPI_Win window = MPI_WIN_NULL;
  allocate_flag(window);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, test_rank, 0, window);
  MPI_Barrier(test_comm);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - test_rank, 0, window);
}
