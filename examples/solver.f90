! Solves Poisson's equation on the unit square by conjugate gradients.
!
!   mpifort -O2 solver.f90 -o solver && mpiexec -n 4 ./solver
!
! Each rank holds a band of columns, with a halo column on either side. An iteration exchanges the
! halos and takes two dot products, each an in-place allreduce.
program solver
  use, intrinsic :: iso_fortran_env, only: real64
  use minimpi, only: sum_allreduce
  use mpi_f08
  implicit none
  integer, parameter :: points = 200, most_iterations = 2000
  real(real64), parameter :: h = 1.0_real64 / (points + 1)
  real(real64), allocatable, dimension(:, :) :: exact, u, residual, direction, image
  real(real64) :: x, y, squared, goal, before, step, error
  integer :: rank, ranks, first, columns, left, right, iterations, i, j

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (ranks > points) error stop 'the grid has fewer columns than there are ranks'
  first = points * rank / ranks
  columns = points * (rank + 1) / ranks - first
  left = merge(rank - 1, MPI_PROC_NULL, rank > 0)
  right = merge(rank + 1, MPI_PROC_NULL, rank < ranks - 1)

  ! The stencil is exact for this solution, so we can check what we find.
  allocate (exact(0:points + 1, 0:columns + 1), source=0.0_real64)
  allocate (u, residual, direction, image, source=exact)
  do j = 1, columns
    do i = 1, points
      x = i * h
      y = (first + j) * h
      exact(i, j) = x * (1 - x) * y * (1 - y)
      residual(i, j) = 2 * h**2 * (x * (1 - x) + y * (1 - y))
    end do
  end do

  direction = residual
  squared = dot(residual, residual)
  goal = 1e-20_real64 * squared
  iterations = 0
  do while (squared > goal .and. iterations < most_iterations)
    call apply_stencil(image, direction)
    before = squared
    step = squared / dot(direction, image)
    u = u + step * direction
    residual = residual - step * image
    squared = dot(residual, residual)
    direction = residual + squared / before * direction
    iterations = iterations + 1
  end do

  error = h * sqrt(dot(u - exact, u - exact))
  if (rank == 0) then
    print '(a, i0, a, i0, a, i0, 3a, i0, a, es7.1)', 'Fortran: ', points, ' x ', points, &
      ' points on ', ranks, ' ranks: ', trim(merge('converged', 'FAILED   ', error < 1e-9_real64)), &
      ' after ', iterations, ' iterations, error ', error
  end if
  call MPI_Finalize()
  if (.not. error < 1e-9_real64) stop 1

contains

  real(real64) function dot(a, b)
    real(real64), intent(in) :: a(0:, 0:), b(0:, 0:)

    dot = sum(a(1:points, 1:columns) * b(1:points, 1:columns))
    call sum_allreduce(dot)
  end function

  subroutine apply_stencil(to, from)
    real(real64), intent(inout) :: to(0:, 0:), from(0:, 0:)

    call shift(from(:, 1), left, from(:, columns + 1), right)
    call shift(from(:, columns), right, from(:, 0), left)
    to(1:points, 1:columns) = 4 * from(1:points, 1:columns) &
                              - from(:points - 1, 1:columns) - from(2:, 1:columns) &
                              - from(1:points, :columns - 1) - from(1:points, 2:)
  end subroutine

  subroutine shift(edge, receiver, halo, sender)
    real(real64), intent(in) :: edge(:)
    real(real64), intent(inout) :: halo(:)
    integer, intent(in) :: receiver, sender

    call MPI_Sendrecv(edge, size(edge), MPI_DOUBLE_PRECISION, receiver, 0, &
                      halo, size(halo), MPI_DOUBLE_PRECISION, sender, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  end subroutine
end program
