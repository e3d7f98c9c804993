! Broken on purpose. Rank 1 should send rank 0 a number.
program deadlock
  use mpi_f08
  implicit none
  integer :: rank, number = 42

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (rank == 0) then
    call MPI_Recv(number, 1, MPI_INTEGER, 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    print '(a, i0)', 'rank 0 got ', number
  else if (rank == 1) then
    call MPI_Send(number, 1, MPI_INTEGER, 0, 8, MPI_COMM_WORLD)
  end if
  call MPI_Finalize()
end program
