// Cases that pass, and cases that fail in each way. frameworks.py looks at what doctest reports.
#include <doctest/doctest.h>

#include <minimpi/doctest.hpp>
#include <stdexcept>

namespace {

int receive_from(int source) {
  int number = 0;
  MPI_Recv(&number, 1, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);  // the receive
  return number;
}

}  // namespace

TEST_CASE("good: plain") {
  int is_initialized = 1;
  MPI_Initialized(&is_initialized);
  CHECK(is_initialized == 0);
}

MPI_TEST_CASE("good: sums, with a comma and a *", 1, 2, 5) {
  static int runs_in_this_process = 0;
  CHECK(++runs_in_this_process == 1);
  int total = 1;
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK(total == test_nb_procs);
  MPI_CHECK(0, test_rank == 0);
}

MPI_TEST_CASE("good: error", 2, minimpi::expect_error(MPI_ERR_RANK)) {
  receive_from(7);
}

MPI_TEST_CASE("good: deadlock", 2, minimpi::expect_deadlock) {
  receive_from(1 - test_rank);
}

MPI_TEST_CASE("good: threads", 2, minimpi::thread_multiple) {
  int level = 0;
  MPI_Query_thread(&level);
  CHECK(level == MPI_THREAD_MULTIPLE);
}

MPI_TEST_CASE("bad: check", 3) {
  CAPTURE(test_nb_procs);
  CHECK(test_rank != 1);  // the check
}

MPI_TEST_CASE("bad: require", 3) {
  MPI_REQUIRE(2, test_rank == 0);  // the requirement
  MPI_Barrier(test_comm);
}

MPI_TEST_CASE("bad: crash", 3) {
  if (test_rank == 1) {
    std::raise(SIGSEGV);  // the crash
  }
}

MPI_TEST_CASE("bad: abort", 3) {
  if (test_rank == 2) {
    MPI_Abort(test_comm, 0);  // the abort
  }
}

MPI_TEST_CASE("bad: deadlock", 2) {
  receive_from(1 - test_rank);
}

MPI_TEST_CASE("bad: throw", 2) {
  if (test_rank == 1) {
    throw std::runtime_error("out of luck");
  }
}

MPI_TEST_CASE("bad: no error", 2, minimpi::expect_error(MPI_ERR_RANK)) {}

MPI_TEST_CASE("bad: other error", 2, minimpi::expect_error(MPI_ERR_TAG)) {
  receive_from(7);
}

MPI_TEST_CASE("bad: no deadlock", 2, minimpi::expect_deadlock) {}

MPI_TEST_CASE("bad: no such rank", 2) {
  MPI_CHECK(2, true);
}

MPI_TEST_CASE("bad: endless" * doctest::timeout(0.2), 2) {
  pause();
}

MPI_TEST_CASE("bad: subcases", 2) {
  SUBCASE("first") {
    MPI_Barrier(test_comm);
  }
  SUBCASE("second") {
    SUBCASE("inner") {
      CHECK(test_rank == 0);  // the subcase
    }
  }
}

MPI_TEST_CASE("leak", 1) {
  for (int block = 0; block < 10; ++block) {
    CHECK(new int(block) != nullptr);
  }
}

static void race(int test_rank, MPI_Comm test_comm) {
  if (test_rank == 0) {
    const int first = receive_from(MPI_ANY_SOURCE);
    CHECK(first < receive_from(MPI_ANY_SOURCE));
  } else {
    MPI_Send(&test_rank, 1, MPI_INT, 0, 0, test_comm);
  }
}

static void mismatch(int test_rank, MPI_Comm test_comm) {
  if (test_rank == 0) {
    receive_from(1);
  } else {
    const float number = 0;
    MPI_Send(&number, 1, MPI_FLOAT, 0, 0, test_comm);
  }
}

MPI_TEST_CASE("race", 3) {
  race(test_rank, test_comm);
}

MPI_TEST_CASE("mismatch", 2) {
  mismatch(test_rank, test_comm);
}

MPI_TEST_CASE("asks to be explored", 3, minimpi::explored_fully) {
  race(test_rank, test_comm);
}

MPI_TEST_CASE("asks to be checked", 2, minimpi::checked) {
  mismatch(test_rank, test_comm);
}

MPI_TEST_CASE("traced", 1, 2) {
  MPI_Allreduce(MPI_IN_PLACE, &test_rank, 1, MPI_INT, MPI_SUM, test_comm);
}
