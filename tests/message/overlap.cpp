// A long nonblocking send moves while its sender or its receiver computes.
#include <doctest/doctest.h>
#include <sched.h>

#include <array>
#include <chrono>
#include <minimpi/doctest.hpp>
#include <thread>
#include <vector>

namespace {

/// Where the system denies attach, the data has to wait for the sender.
bool can_attach() {
  int level = 0;
  int index = 0;
  int items = 0;
  int value = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &level);
  MPI_T_cvar_get_index("minimpi_attach", &index);
  MPI_T_cvar_handle_alloc(index, nullptr, &handle, &items);
  MPI_T_cvar_read(handle, &value);
  MPI_T_cvar_handle_free(&handle);
  MPI_T_finalize();
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  return value == 1;
}

constexpr int count = 1 << 20;  // More than the belt holds.

/// One integer for each rank, side by side.
int* allocate_flags(MPI_Win& window) {
  int* own = nullptr;
  MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&own),
                          &window);
  *own = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  return own;
}

void compute_until(const int* flag, int value) {
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) < value) {
    sched_yield();
  }
}

/// Rank 0 sends twice, waits for the first send, and computes until both have arrived.
void send_two_and_compute(MPI_Comm comm, int rank, bool cancels_too_late) {
  std::array<std::vector<int>, 2> data;
  data.fill(std::vector<int>(count, rank));
  std::array<MPI_Request, 2> requests{};
  MPI_Win window = MPI_WIN_NULL;
  int* done = allocate_flags(window);
  // The first round finds out about attach. Each ends in a wait for the last send.
  for (int round = 1; round == 1 || (round <= 4 && can_attach()); ++round) {
    if (rank == 0) {
      if (cancels_too_late) {
        MPI_Barrier(comm);  // The receives are posted.
      }
      for (const int tag : {0, 1}) {
        data.at(tag).back() = round;
        MPI_Isend(data.at(tag).data(), count, MPI_INT, 1, tag, comm, &requests.at(tag));
      }
      if (cancels_too_late) {
        MPI_Cancel(&requests[1]);
      }
      round % 2 == 0 ? MPI_Wait(requests.data(), MPI_STATUS_IGNORE)
                     : MPI_Waitall(1, requests.data(), MPI_STATUSES_IGNORE);
      compute_until(done + 1, round > 1 ? round : 0);
      MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    } else {
      for (const int tag : {0, 1}) {
        MPI_Irecv(data.at(tag).data(), count, MPI_INT, 0, tag, comm, &requests.at(tag));
      }
      if (cancels_too_late) {
        MPI_Barrier(comm);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));  // Until the sender waits.
      }
      MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
      __atomic_store_n(done, round, __ATOMIC_RELEASE);
      CHECK((data[0].back() == round && data[1].back() == round && data[1].front() == 0));
    }
  }
  MPI_Win_free(&window);
}

}  // namespace

MPI_TEST_CASE("a long send moves while its sender computes, after a wait for another", 2) {
  send_two_and_compute(test_comm, test_rank, /*cancels_too_late=*/false);
}

MPI_TEST_CASE("a long send that was cancelled too late moves while its sender computes", 2) {
  send_two_and_compute(test_comm, test_rank, /*cancels_too_late=*/true);
}

MPI_TEST_CASE("a long send ends while its receiver computes, once that has matched it", 2) {
  std::vector<int> data(count, test_rank);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Win window = MPI_WIN_NULL;
  int* done = allocate_flags(window);
  for (int round = 1; round == 1 || (round <= 4 && can_attach()); ++round) {
    if (test_rank == 0) {
      data.back() = round;
      MPI_Isend(data.data(), count, MPI_INT, 1, 0, test_comm, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      __atomic_store_n(done, round, __ATOMIC_RELEASE);
    } else {
      MPI_Probe(0, 0, test_comm, MPI_STATUS_IGNORE);
      MPI_Irecv(data.data(), count, MPI_INT, 0, 0, test_comm, &request);
      compute_until(done - 1, round > 1 ? round : 0);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      CHECK(data.back() == round);
    }
  }
  MPI_Win_free(&window);
}
