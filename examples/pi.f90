! Pi is the integral of 4 / (1 + x^2) from 0 to 1. Each rank sums some of the strips under that
! curve, and a reduction adds up their sums.
program pi_by_reduction
  use mpi_f08
  implicit none
  integer :: rank, ranks, strips, strip
  double precision :: x, part = 0, pi = 0
  character(20) :: argument = '10000000'

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  ! One rank decides, and tells the others. All of them make the call.
  if (rank == 0) then
    if (command_argument_count() > 0) call get_command_argument(1, argument)
    read (argument, *) strips
  end if
  call MPI_Bcast(strips, 1, MPI_INTEGER, 0, MPI_COMM_WORLD)

  do strip = rank, strips - 1, ranks
    x = (strip + 0.5d0) / strips
    part = part + 4 / (1 + x * x) / strips
  end do
  call MPI_Reduce(part, pi, 1, MPI_DOUBLE_PRECISION, MPI_SUM, 0, MPI_COMM_WORLD)

  if (rank == 0) print '(a, f12.10)', 'pi is about ', pi
  call MPI_Finalize()
end program
