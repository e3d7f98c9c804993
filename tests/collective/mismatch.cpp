#include <doctest/doctest.h>

#include <minimpi/doctest.hpp>
#include <thread>
#include <utility>
#include <vector>

#include "support/asleep.h"
#include "support/ranks.hpp"

namespace {

int sum_in_place(std::vector<int>& values, MPI_Comm comm) {
  return MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT,
                       MPI_SUM, comm);
}

MPI_Comm copy_with_open_board(MPI_Comm original) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(original, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  for (int round = 0; round < 10; ++round) {
    MPI_Barrier(comm);
  }
  return comm;
}

/// The late rank returns once each of the others has gone to sleep `sleeps` times in its next call.
void hold_back(int late_rank, int sleeps, MPI_Comm comm, int rank, int size) {
  ThreadState state = own_thread_state();
  if (rank != late_rank) {
    MPI_Send(&state, sizeof state, MPI_BYTE, late_rank, 0, comm);
  }
  for (int others = size - 1; rank == late_rank && others > 0; --others) {
    MPI_Recv(&state, sizeof state, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    wait_until_asleep(state, sleeps);
  }
}

/// Rank 0 gives `odd_count` items and the others `count`. The late rank finds the rest asleep.
void check_unlike_counts(MPI_Comm original, int odd_count, int count, int late_rank, int sleeps) {
  CAPTURE(odd_count);
  CAPTURE(count);
  CAPTURE(late_rank);
  MPI_Comm comm = copy_with_open_board(original);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  std::vector<int> values(rank == 0 ? odd_count : count);
  hold_back(late_rank, sleeps, comm, rank, size);
  CHECK(class_of(sum_in_place(values, comm)) == MPI_ERR_TRUNCATE);
  for (const int later_count : {100, 100, 1, 50000, 100}) {
    values.assign(later_count, later_count + rank);
    CHECK(sum_in_place(values, comm) == MPI_SUCCESS);
    CHECK(values == std::vector<int>(later_count, size * later_count + size * (size - 1) / 2));
  }
  MPI_Comm_free(&comm);
}

/// The counts lead ranks to the same way of folding, and to different ones.
void check_all_unlike_counts(MPI_Comm comm) {
  for (const auto& [odd_count, count] :
       {std::pair{1, 2}, {1, 100}, {1, 50000}, {2000, 1}, {2000, 2001}, {50000, 2000}}) {
    for (const int late_rank : {0, 1}) {
      check_unlike_counts(comm, odd_count, count, late_rank, 1);
    }
  }
}

}  // namespace

MPI_TEST_CASE("different collectives end the job, though an idle thread hides the deadlock", 2,
              minimpi::thread_multiple, minimpi::expect_error(MPI_ERR_OTHER)) {
  std::thread(pause).detach();
  int value = 0;
  test_rank == 1 ? MPI_Barrier(test_comm)
                 : MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, test_comm);
}

MPI_TEST_CASE("both ranks get an error for unlike lengths, and later reductions are right", 2) {
  check_all_unlike_counts(test_comm);
}

MPI_TEST_CASE("all ranks get an error for unlike lengths, and later reductions are right", 4) {
  check_all_unlike_counts(test_comm);
}

MPI_TEST_CASE("unlike lengths are an error, though messages keep the late rank awake", 4) {
  MPI_Comm three = MPI_COMM_NULL;
  MPI_Comm_split(test_comm, test_rank < 3 ? 0 : MPI_UNDEFINED, 0, &three);
  int late_thread = gettid();
  MPI_Bcast(&late_thread, 1, MPI_INT, 0, test_comm);
  MPI_Request all_done = MPI_REQUEST_NULL;
  if (three != MPI_COMM_NULL) {
    check_unlike_counts(three, 2000, 1, 0, 2);  // The others have long been asleep.
    MPI_Comm_free(&three);
  }
  MPI_Ibarrier(test_comm, &all_done);
  for (int is_done = 0; is_done == 0; MPI_Test(&all_done, &is_done, MPI_STATUS_IGNORE)) {
    if (test_rank == 3 && state_of_thread(late_thread).is_asleep != 0) {
      MPI_Send(nullptr, 0, MPI_INT, 0, 0, test_comm);
    }
  }
  if (test_rank == 3) {
    MPI_Send(nullptr, 0, MPI_INT, 0, 1, test_comm);
  }
  for (MPI_Status status{}; test_rank == 0 && status.MPI_TAG == 0;) {
    MPI_Recv(nullptr, 0, MPI_INT, 3, MPI_ANY_TAG, test_comm, &status);
  }
}

MPI_TEST_CASE("ranks open a board together, after only some of them wanted it", 3) {
  MPI_Comm_set_errhandler(test_comm, MPI_ERRORS_RETURN);
  const int count = test_rank == 0 ? 5000 : 6000;  // On either side of slicing.
  std::vector<int> values(count);
  std::vector<int> sums(count);
  const int code = MPI_Reduce(values.data(), sums.data(), count, MPI_INT, MPI_SUM, 0, test_comm);
  CHECK((code != MPI_SUCCESS) == (test_rank == 0));
  for (int round = 0; round < 20; ++round) {
    values.assign(1, round);
    CHECK(sum_in_place(values, test_comm) == MPI_SUCCESS);
    CHECK(values[0] == 3 * round);
  }
}

MPI_TEST_CASE("unlike lengths end the job, though one rank never comes", 3,
              minimpi::expect_error(MPI_ERR_TRUNCATE)) {
  MPI_Comm comm = copy_with_open_board(test_comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(test_comm, test_rank / 2, 0, &pair);
  if (test_rank < 2) {
    std::vector<int> values(2000 + test_rank);
    hold_back(1, 1, pair, test_rank, 2);  // Rank 1 then waits for rank 2 before it looks at rank 0.
    sum_in_place(values, comm);
  }
}
