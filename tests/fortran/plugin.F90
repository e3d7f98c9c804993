! Uses every sentinel, from a library that plugin_host.c loads. Counts those that were not recognised.
subroutine try_sentinels(misses) bind(C)
#if defined(USE_MPI)
  use mpi
#endif
  implicit none
#if !defined(USE_MPI)
  include 'mpif.h'
#endif
  integer :: misses, e, ranks, value, graph, absolute, in, out, request(1), child, bytes
  integer(MPI_ADDRESS_KIND) :: address(1)
  integer, volatile :: far
  logical :: is_weighted

  misses = 0
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, e)
  value = 21
  call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
  if (value /= 21 * ranks) misses = misses + 1

  far = 0
  call MPI_Get_address(far, address(1), e)
  call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, e)
  call MPI_Type_commit(absolute, e)
  call MPI_Isend(value, 1, MPI_INTEGER, 0, 9, MPI_COMM_SELF, request(1), e)
  call MPI_Recv(MPI_BOTTOM, 1, absolute, 0, 9, MPI_COMM_SELF, MPI_STATUS_IGNORE, e)
  call MPI_Waitall(1, request, MPI_STATUSES_IGNORE, e)
  call MPI_Type_free(absolute, e)
  if (far /= value .or. any(MPI_STATUS_IGNORE /= 0) .or. any(MPI_STATUSES_IGNORE /= 0)) misses = misses + 1

  call MPI_Dist_graph_create_adjacent(MPI_COMM_SELF, 1, [0], MPI_UNWEIGHTED, 1, [0], MPI_UNWEIGHTED, &
                                      MPI_INFO_NULL, .false., graph, e)
  call MPI_Dist_graph_neighbors_count(graph, in, out, is_weighted, e)
  call MPI_Comm_free(graph, e)
  if (is_weighted) misses = misses + 1

  call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0, e)
  call MPI_Bsend(value, 1, MPI_INTEGER, 0, 9, MPI_COMM_SELF, e)
  call MPI_Recv(value, 1, MPI_INTEGER, 0, 9, MPI_COMM_SELF, MPI_STATUS_IGNORE, e)
  call MPI_Buffer_detach(address, bytes, e)

  call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN, e)
  call MPI_Comm_spawn('./no such program', MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, child, &
                      MPI_ERRCODES_IGNORE, e)
  if (e == MPI_SUCCESS .or. any(MPI_ERRCODES_IGNORE /= 0)) misses = misses + 1
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL, e)
end subroutine
