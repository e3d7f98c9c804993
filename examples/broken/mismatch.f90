! Broken on purpose. It runs to its end, but should print 21.0.
program mismatch
  use mpi_f08
  implicit none
  integer :: rank
  integer :: reading = 21
  real :: temperature

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (rank == 0) then
    call MPI_Recv(temperature, 1, MPI_REAL, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    print '(a, f4.1)', 'the temperature is ', temperature
  else if (rank == 1) then
    call MPI_Send(reading, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)
  end if
  call MPI_Finalize()
end program
