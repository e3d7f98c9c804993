! Broken on purpose. Rank 0 collects a square from each other rank. Higher ranks take longer, so
! the answers nearly always come in order.
program race
  use mpi_f08
  implicit none
  integer :: rank, ranks, sender, square
  double precision :: done_at
  logical :: wrong = .false.

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (rank == 0) then
    do sender = 1, ranks - 1
      call MPI_Recv(square, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
      print '(i0, a, i0)', sender, ' squared is ', square
      wrong = wrong .or. square /= sender**2
    end do
  else
    done_at = MPI_Wtime() + 0.01d0 * rank
    do while (MPI_Wtime() < done_at)
    end do
    square = rank**2
    call MPI_Send(square, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)
  end if
  call MPI_Finalize()
  if (wrong) stop 1
end program
