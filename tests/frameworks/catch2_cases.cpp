// Cases for outside.py. Those whose names start with "bad" must fail.
#include <csignal>
#include <minimpi/catch2.hpp>
#include <stdexcept>

TEST_CASE("good: plain") {
  std::puts("the plain case ran");
  CHECK(!minimpi::test_job::role().is_rank);
}

MPI_TEST_CASE("-good: sums, [of] \"all\" ~ranks*", "[good]", 1, 3) {
  int total = 1;
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, test_comm);
  CHECK(total == test_nb_procs);
}

MPI_TEST_CASE("good: skipped", "", 2) {
  SKIP("not today");
}

MPI_TEST_CASE("bad: check", "", 3) {
  CAPTURE(test_nb_procs);
  CHECK(test_rank != 1);  // the check
}

MPI_TEST_CASE("bad: require", "", 3) {
  REQUIRE(test_rank != 2);  // the requirement
  MPI_Barrier(test_comm);
}

MPI_TEST_CASE("bad: throw", "", 2) {
  if (test_rank == 1) {
    throw std::runtime_error("out of luck");
  }
  MPI_Barrier(test_comm);
}

MPI_TEST_CASE("bad: crash", "", 2) {
  if (test_rank == 1) {
    std::raise(SIGSEGV);  // the crash
  }
  MPI_Barrier(test_comm);
}

MPI_TEST_CASE("bad: deadlock", "", 2) {
  MPI_Probe(1 - test_rank, 0, test_comm, MPI_STATUS_IGNORE);  // the probe
}

MPI_TEST_CASE("bad: sections", "", 2) {
  SECTION("first") {
    CHECK(test_rank < 2);
  }
  SECTION("second") {
    CHECK(test_rank == 0);
  }
}

MPI_TEST_CASE("bad: race", "", 3, minimpi::explored_fully) {
  int sender = test_rank;
  if (test_rank > 0) {
    MPI_Send(&sender, 1, MPI_INT, 0, 0, test_comm);
  }
  for (int next = 1; test_rank == 0 && next < 3; ++next) {
    MPI_Recv(&sender, 1, MPI_INT, MPI_ANY_SOURCE, 0, test_comm, MPI_STATUS_IGNORE);
    CHECK(sender == next);
  }
}
