! A Fortran test is a program that mpiexec runs. One rank's `error stop` fails it, and so does a
! deadlock.
program in_fortran
  use mpi_f08
  implicit none
  integer :: rank, ranks, total

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Allreduce(rank, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (total /= ranks * (ranks - 1) / 2) error stop 'the sum of the ranks is wrong'
  call MPI_Finalize()
end program
