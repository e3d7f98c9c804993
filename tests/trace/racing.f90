! Under a seed, the barrier must divide the output in two.
program racing
  use mpi_f08
  implicit none
  integer :: rank
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  print *, 'before in', rank
  call MPI_Barrier(MPI_COMM_WORLD)
  print *, 'after in', rank
  call MPI_Finalize()
end program
