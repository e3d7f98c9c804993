// Short accesses in a row, which may share a system call.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "support/attach.h"
#include "support/ranks.hpp"

namespace {

MPI_Win window_on(int* values, int count) {
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(values, count * MPI_Aint{sizeof(int)}, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD,
                 &window);
  return window;
}

MPI_Group group_of(int rank) {
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, &rank, &group);
  MPI_Group_free(&world);
  return group;
}

}  // namespace

TEST_CASE("gets from one window do not read ahead into another") {
  alignas(64) std::array<int, 8> values{};
  std::array windows{window_on(values.data(), 4), window_on(&values[4], 4)};
  MPI_Group other = group_of(1 - world_rank());
  std::array<int, 4> got{};
  // Any MPI call would end the streak, so the ranks signal in memory.
  std::atomic<int>* gets_made = nullptr;
  MPI_Win shared = MPI_WIN_NULL;
  MPI_Aint bytes = world_rank() == 0 ? sizeof(int) : 0;
  int unit = 1;
  MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD,
                          static_cast<void*>(&gets_made), &shared);
  MPI_Win_shared_query(shared, 0, &bytes, &unit, static_cast<void*>(&gets_made));
  *gets_made = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 0) {
    MPI_Win_start(other, 0, windows[0]);
    MPI_Win_start(other, 0, windows[1]);
    for (int index = 0; index < 4; ++index) {
      MPI_Get(&got[index], 1, MPI_INT, 1, index % 3, 1, MPI_INT, windows[index / 3]);
      ++*gets_made;
    }
    MPI_Win_complete(windows[0]);
    MPI_Win_complete(windows[1]);
    CHECK(got[3] == 42);
  } else {
    MPI_Win_post(other, 0, windows[0]);
    while (*gets_made < 3) {
      int flag = 0;
      MPI_Iprobe(0, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);  // Without attach, this serves.
    }
    values[4] = 42;
    MPI_Win_post(other, 0, windows[1]);
    MPI_Win_wait(windows[0]);
    MPI_Win_wait(windows[1]);
  }
  MPI_Group_free(&other);
  MPI_Win_free(&shared);
  MPI_Win_free(windows.data());
  MPI_Win_free(&windows[1]);
}

TEST_CASE("another thread may ask about MPI while puts are made") {
  std::array<int, 64> values{};
  MPI_Win window = window_on(values.data(), values.size());
  std::atomic<bool> is_over = false;
  std::thread asker([&] {
    for (int flag = 0; !is_over;) {
      MPI_Initialized(&flag);
    }
  });
  MPI_Win_fence(0, window);
  constexpr int last = 50000;
  for (int value = 0; value <= last; ++value) {
    MPI_Put(&last, 1, MPI_INT, 1 - world_rank(), value % 32 * 2, 1, MPI_INT, window);
  }
  MPI_Win_fence(0, window);
  is_over = true;
  asker.join();
  CHECK(std::ranges::count(values, last) == 32);
  MPI_Win_free(&window);
}

TEST_CASE("a collected put that fails is an error of its window's next completion") {
  const auto page = static_cast<int>(sysconf(_SC_PAGESIZE));
  auto* values = static_cast<int*>(
      mmap(nullptr, 2L * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const int per_page = page / static_cast<int>(sizeof(int));
  mprotect(values + per_page, page, PROT_READ);
  MPI_Win window = window_on(values, 2 * per_page);
  MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
  if (can_attach() != 0) {
    const int other = 1 - world_rank();
    MPI_Win_lock_all(0, window);
    CHECK(MPI_Put(&page, 1, MPI_INT, other, 0, 1, MPI_INT, window) == MPI_SUCCESS);
    // Under a tool or a sanitizer no put is collected, so this one fails at once.
    const int at_once = MPI_Put(&page, 1, MPI_INT, other, per_page, 1, MPI_INT, window);
    CHECK(MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS);
    const int later = MPI_Win_unlock_all(window);
    CHECK(std::min(at_once, later) == MPI_SUCCESS);
    CHECK(class_of(std::max(at_once, later)) == MPI_ERR_RMA_RANGE);
    CHECK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, other, 0, window) == MPI_SUCCESS);
    CHECK(MPI_Win_unlock(other, window) == MPI_SUCCESS);
  } else {
    MESSAGE("skipped: needs cross-memory attach");
  }
  MPI_Win_free(&window);
  munmap(values, 2L * page);
}
