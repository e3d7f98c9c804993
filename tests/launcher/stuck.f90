! Goes wrong in the way that the argument names.
program stuck
  use mpi_f08
  implicit none
  character(20) :: mode
  integer :: rank, number
  integer, pointer :: nowhere => null()

  call get_command_argument(1, mode)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (rank == 0) then
    call MPI_Recv(number, 1, MPI_INTEGER, 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! the receive
  else
    print '(a)', 'last words'
    if (mode == 'crash') nowhere = 1 ! the crash
    if (mode == 'stop') error stop 5
    call MPI_Send(rank, 1, MPI_INTEGER, 0, 8, MPI_COMM_WORLD) ! the send
  end if
  call MPI_Finalize()
end program
