#include <mpi.h>

/* Returns the attribute that Fortran set, replaces it, and starts a barrier. */
int exchange_in_c(MPI_Fint fortran_comm, int keyval, MPI_Fint* fortran_request) {
  MPI_Comm comm = MPI_Comm_f2c(fortran_comm);
  MPI_Request request;
  MPI_Aint* attribute;
  int is_set;
  MPI_Comm_get_attr(comm, keyval, &attribute, &is_set);
  const int value = is_set ? (int)*attribute : -1;
  MPI_Comm_set_attr(comm, keyval, (void*)64);
  MPI_Ibarrier(comm, &request);
  *fortran_request = MPI_Request_c2f(request);
  return value;
}
