/* Whether the ranks can use cross-memory attach, which a system may deny. For C and C++. */
#pragma once

#include <mpi.h>
#include <stdlib.h>

/* Collective. */
static inline int can_attach(void) {
  enum { bytes = 4 << 20 };
  static char sent[bytes], received[bytes];
  int rank = 0, size = 0, level = 0, index = -1, items = 0, value = 0;
  MPI_Request request;
  MPI_T_cvar_handle handle;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  /* A long message in each direction finds out. */
  MPI_Isend(sent, bytes, MPI_BYTE, (rank + 1) % size, 0, MPI_COMM_WORLD, &request);
  MPI_Recv(received, bytes, MPI_BYTE, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &level);
  if (MPI_T_cvar_get_index("minimpi_attach", &index) != MPI_SUCCESS) {
    abort();
  }
  MPI_T_cvar_handle_alloc(index, NULL, &handle, &items);
  MPI_T_cvar_read(handle, &value);
  MPI_T_cvar_handle_free(&handle);
  MPI_T_finalize();
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  return value;
}
