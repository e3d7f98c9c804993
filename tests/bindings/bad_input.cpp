// A bad argument raises its own error class, in words that give the value and what is allowed.
#include <doctest/doctest.h>

#include <array>
#include <minimpi/doctest.hpp>
#include <string>

#include "support/ranks.hpp"

namespace {

bool is_error(int code, int error_class, const char* phrase) {
  std::array<char, MPI_MAX_ERROR_STRING> words{};
  int length = 0;
  MPI_Error_string(code, words.data(), &length);
  const bool is_right =
      class_of(code) == error_class && std::string(words.data()).find(phrase) != std::string::npos;
  if (!is_right) {
    FAIL_CHECK("class ", class_of(code), ": ", std::string(words.data()));
  }
  return is_right;
}

}  // namespace

MPI_TEST_CASE("bad arguments", 2) {
  const ErrorsReturn errors_return;
  MPI_Comm world = MPI_COMM_WORLD;
  int value = 0;
  double real = 0;
  CHECK(is_error(MPI_Send(&value, 1, MPI_INT, 9, 0, world), MPI_ERR_RANK, "0 to 1"));
  CHECK(is_error(MPI_Send(&value, 1, MPI_INT, 0, -5, world), MPI_ERR_TAG, "-5"));
  CHECK(is_error(MPI_Send(&value, 1, MPI_INT, 0, MPI_ANY_TAG, world), MPI_ERR_TAG, "MPI_ANY_TAG"));
  CHECK(is_error(MPI_Send(&value, -3, MPI_INT, 0, 0, world), MPI_ERR_COUNT, "-3"));
  CHECK(is_error(MPI_Send(nullptr, 1, MPI_INT, 0, 0, world), MPI_ERR_BUFFER, "null"));
  CHECK(is_error(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, world), MPI_ERR_TYPE, "NULL"));
  CHECK(is_error(MPI_Barrier(MPI_COMM_NULL), MPI_ERR_COMM, "MPI_COMM_NULL"));
  CHECK(is_error(MPI_Bcast(&value, 1, MPI_INT, 2, world), MPI_ERR_ROOT, "0 to 1"));
  CHECK(is_error(MPI_Allreduce(MPI_IN_PLACE, &real, 1, MPI_DOUBLE, MPI_BAND, world), MPI_ERR_OP,
                 "MPI_DOUBLE"));
  CHECK(is_error(MPI_Comm_rank(world, nullptr), MPI_ERR_ARG, "rank"));
  CHECK(is_error(MPI_Cartdim_get(world, &value), MPI_ERR_TOPOLOGY, "MPI_COMM_WORLD"));

  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  CHECK(is_error(MPI_Send(&real, 1, pair, 0, 0, world), MPI_ERR_TYPE, "commit"));
  MPI_Type_free(&pair);
}

MPI_TEST_CASE("a freed handle is an error, though its place is used again", 1) {
  const ErrorsReturn errors_return;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm stale = comm;
  MPI_Comm_free(&comm);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  CHECK(is_error(MPI_Barrier(stale), MPI_ERR_COMM, "freed"));
  CHECK(is_error(MPI_Barrier(reinterpret_cast<MPI_Comm>(MPI_INT)), MPI_ERR_COMM, "communicator"));
  CHECK(MPI_Comm_fromint(MPI_Comm_toint(comm)) == comm);
  CHECK(MPI_Comm_f2c(MPI_Comm_c2f(comm)) == comm);
  MPI_Comm_free(&comm);
}

MPI_TEST_CASE("by default an error ends the job", 2, minimpi::expect_error(MPI_ERR_TRUNCATE)) {
  std::array<int, 2> values{};
  test_rank == 0 ? MPI_Send(values.data(), 2, MPI_INT, 1, 0, test_comm)
                 : MPI_Recv(values.data(), 1, MPI_INT, 0, 0, test_comm, MPI_STATUS_IGNORE);
}
