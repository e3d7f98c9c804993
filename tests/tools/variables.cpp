// The tool interface shows real settings and counts.
#include <array>

#include "support/ranks.hpp"

TEST_CASE("the eager limit is where a send starts to wait for its receive") {
  int number = 0;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
  CHECK(MPI_T_cvar_get_index("no such name", &number) == MPI_T_ERR_INVALID_NAME);
  REQUIRE(MPI_T_cvar_get_index("minimpi_eager_limit", &number) == MPI_SUCCESS);
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  MPI_T_cvar_handle_alloc(number, nullptr, &handle, &number);
  long long limit = 0;
  MPI_T_cvar_read(handle, &limit);
  CHECK(MPI_T_cvar_write(handle, &limit) == MPI_T_ERR_CVAR_SET_NEVER);
  static std::array<char, 1 << 20> data;
  for (const int extra : {0, 1}) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend_c(data.data(), limit + extra, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request);
    MPI_Test(&request, &number, MPI_STATUS_IGNORE);
    CHECK(number == 1 - extra);
    MPI_Recv_c(&data[1 << 19], limit + extra, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_T_cvar_handle_free(&handle);
  MPI_T_finalize();
  CHECK(MPI_T_cvar_get_num(&number) == MPI_T_ERR_NOT_INITIALIZED);
}

TEST_CASE("the count of unexpected messages follows the queue") {
  int number = 0;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
  REQUIRE(MPI_T_pvar_get_index("minimpi_unexpected_messages", MPI_T_PVAR_CLASS_LEVEL, &number) ==
          MPI_SUCCESS);
  MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
  MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_handle_alloc(session, number, nullptr, &handle, &number);
  for (const int tag : {0, 1, 2}) {
    MPI_Send(nullptr, 0, MPI_INT, 0, tag, MPI_COMM_SELF);
  }
  for (const unsigned tag : {2, 1, 0}) {
    MPI_Recv(nullptr, 0, MPI_INT, 0, static_cast<int>(tag), MPI_COMM_SELF, MPI_STATUS_IGNORE);
    unsigned long long waiting = 9;
    MPI_T_pvar_read(session, handle, &waiting);
    CHECK(waiting == tag);
  }
  MPI_T_pvar_session_free(&session);
  MPI_T_finalize();
}
