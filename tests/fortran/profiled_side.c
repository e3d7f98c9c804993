/* A profiling layer in C, for the Fortran calls of profiled.f90. */
#include <mpi.h>

static int ignored;

int statuses_ignored(void) {
  return ignored;
}

void mpi_wait_(MPI_Fint* request, MPI_Fint* status, MPI_Fint* code) {
  MPI_Request handle = PMPI_Request_f2c(*request);
  MPI_Status result = {0};
  *code = PMPI_Wait(&handle, &result);
  *request = PMPI_Request_c2f(handle);
  if (status == MPI_F_STATUS_IGNORE) {
    ignored++;
  } else {
    PMPI_Status_c2f(&result, status);
  }
}

void mpi_wait_f08_(MPI_Fint* request, MPI_F08_status* status, MPI_Fint* code) {
  (void)request;
  (void)code;
  ignored += status == MPI_F08_STATUS_IGNORE;
}
