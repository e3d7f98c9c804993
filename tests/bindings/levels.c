/* Each interface keeps the level of threading that it was given. */
#include "support/check.h"

int main(void) {
  MPI_Session session;
  int provided, level;
  CHECK(MPI_T_init_thread(12345, &provided) == MPI_T_ERR_INVALID);
  CHECK(MPI_T_finalize() == MPI_T_ERR_NOT_INITIALIZED);
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  CHECK(provided == MPI_THREAD_FUNNELED);
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Query_thread(&level);
  CHECK(level == MPI_THREAD_FUNNELED);
  MPI_Session_finalize(&session);
  return MPI_Finalize();
}
