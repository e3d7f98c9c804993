! A datatype says which parts of a buffer a message is about. Here a "darray" type picks one rank's
! block of an array. Six numbers in blocks of two leave nothing for a fourth rank.
program datatypes
  use mpi_f08
  implicit none
  integer, parameter :: length = 6
  integer :: rank, ranks, sender, blocks, numbers, whole(length)
  integer, asynchronous :: own(length)
  type(MPI_Datatype) :: part
  type(MPI_Request) :: request
  type(MPI_Status) :: status

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  ! Each rank writes its number everywhere, but sends only its block.
  own = rank
  part = block_of(rank)
  call MPI_Isend(own, 1, part, 0, 0, MPI_COMM_WORLD, request)
  call MPI_Type_free(part)

  if (rank == 0) then
    do sender = 0, ranks - 1
      part = block_of(sender)
      call MPI_Recv(whole, 1, part, sender, 0, MPI_COMM_WORLD, status)
      ! The count is in whole datatypes, the elements in integers. For an empty block both are 0.
      call MPI_Get_count(status, part, blocks)
      call MPI_Get_elements(status, part, numbers)
      print '(3(a, i0))', 'from rank ', sender, ': count ', blocks, ', elements ', numbers
      call MPI_Type_free(part)
    end do
    print '(a, *(1x, i0))', 'owners:', whole
  end if
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Finalize()

contains

  type(MPI_Datatype) function block_of(owner)
    integer, intent(in) :: owner

    call MPI_Type_create_darray(ranks, owner, 1, [length], [MPI_DISTRIBUTE_BLOCK], &
                                [MPI_DISTRIBUTE_DFLT_DARG], [ranks], MPI_ORDER_FORTRAN, &
                                MPI_INTEGER, block_of)
    call MPI_Type_commit(block_of)
  end function
end program
