! Sentinels, statuses, strings and attributes, through another MPI's mpif.h.
program header
  implicit none
  include 'mpif.h'
  integer :: rank, ranks, value, requests(1), status(MPI_STATUS_SIZE), count, length, absolute, e
  integer(MPI_ADDRESS_KIND) :: address(1), bound
  integer, volatile :: far
  character(MPI_MAX_OBJECT_NAME) :: name
  logical :: is_set

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, e)
  value = 21
  call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
  if (ranks /= 2 .or. value /= 42) error stop 'MPI_IN_PLACE'

  call MPI_Get_address(far, address(1), e)
  call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, e)
  call MPI_Type_commit(absolute, e)
  call MPI_Isend(value, 1, MPI_INTEGER, 1 - rank, 9, MPI_COMM_WORLD, requests(1), e)
  call MPI_Recv(MPI_BOTTOM, 1, absolute, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, status, e)
  call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, e)
  call MPI_Get_count(status, MPI_INTEGER, count, e)
  call MPI_Type_free(absolute, e)
  if (far /= 42) error stop 'MPI_BOTTOM'
  if (status(MPI_SOURCE) /= 1 - rank .or. status(MPI_TAG) /= 9 .or. count /= 1) error stop 'status'
  if (requests(1) /= MPI_REQUEST_NULL .or. absolute /= MPI_DATATYPE_NULL) error stop 'null handles'

  call MPI_Recv(value, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, e)
  if (any(MPI_STATUS_IGNORE /= 0) .or. any(MPI_STATUSES_IGNORE /= 0)) error stop 'ignored statuses'

  call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, e)
  if (name /= 'MPI_COMM_WORLD' .or. length /= 14) error stop 'a name'
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, bound, is_set, e)
  if (.not. is_set .or. bound < 32767 .or. bound > huge(0)) error stop 'MPI_TAG_UB'
  call MPI_Finalize(e)
end program
