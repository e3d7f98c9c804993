! Heat spreads along a rod whose ends are kept at 0. Each rank holds a stretch of the rod, and a
! halo: a copy of the nearest point of each neighbour, which it fetches anew before every step.
program heat
  use mpi_f08
  implicit none
  integer, parameter :: points = 400000, steps = 8, to_left = 0, to_right = 1
  integer :: rank, ranks, left, right, first, last, step
  double precision, allocatable :: u(:)
  double precision :: hottest

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  ! A message to or from MPI_PROC_NULL does nothing, so the ends need no code of their own.
  left = merge(rank - 1, MPI_PROC_NULL, rank > 0)
  right = merge(rank + 1, MPI_PROC_NULL, rank < ranks - 1)
  first = points * rank / ranks + 1
  last = points * (rank + 1) / ranks

  ! u(first - 1) and u(last + 1) are the halo. At first only the middle of the rod is hot.
  allocate (u(first - 1:last + 1), source=0d0)
  if (first <= points / 2 .and. points / 2 <= last) u(points / 2) = 100

  do step = 1, steps
    call MPI_Sendrecv(u(first), 1, MPI_DOUBLE_PRECISION, left, to_left, &
                      u(last + 1), 1, MPI_DOUBLE_PRECISION, right, to_left, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call MPI_Sendrecv(u(last), 1, MPI_DOUBLE_PRECISION, right, to_right, &
                      u(first - 1), 1, MPI_DOUBLE_PRECISION, left, to_right, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    u(first:last) = 0.5d0 * u(first:last) + 0.25d0 * (u(first - 1:last - 1) + u(first + 1:last + 1))
    if (mod(step, 4) == 0) then
      hottest = maxval(u(first:last))
      call MPI_Allreduce(MPI_IN_PLACE, hottest, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
      if (rank == 0) print '(a, i0, a, f0.3)', 'step ', step, ': the hottest point has ', hottest
    end if
  end do
  deallocate (u)
  call MPI_Finalize()
end program
