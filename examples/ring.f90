! A token goes three times round a ring, and each rank adds one to it.
program ring
  use mpi_f08
  implicit none
  integer, parameter :: laps = 3, tag = 0
  integer :: rank, ranks, previous, next, lap, token = 0

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (ranks < 2) error stop 'a ring needs at least 2 ranks'
  previous = modulo(rank - 1, ranks)
  next = modulo(rank + 1, ranks)

  ! Rank 0 sends first and the others receive first; else all would wait for each other.
  do lap = 1, laps
    if (rank /= 0) then
      call MPI_Recv(token, 1, MPI_INTEGER, previous, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    end if
    token = token + 1
    call MPI_Send(token, 1, MPI_INTEGER, next, tag, MPI_COMM_WORLD)
    if (rank == 0) then
      call MPI_Recv(token, 1, MPI_INTEGER, previous, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    end if
  end do

  if (rank == 0) print '(a, i0, a)', 'the token made ', token, ' hops'
  call MPI_Finalize()
end program
