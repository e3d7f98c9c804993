! An unchanged solver's field, under --shared-heap. It says whether its memory starts on a page, as
! a block of the shared heap does and a long one of the C library does not.
program field
  use, intrinsic :: iso_c_binding, only: c_intptr_t, c_loc
  use mpi_f08
  use minimpi, only: sum_allreduce
  implicit none
  real(8), allocatable, target :: values(:, :)
  integer(2) :: halves(2)
  integer :: rank, ranks, step

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  allocate (values(300, 300))
  do step = 1, 3
    values = rank + step
    call sum_allreduce(values)
    if (any(nint(values) /= ranks*(ranks - 1)/2 + ranks*step)) error stop 'wrong sum'
  end do
  if (rank == 0) print '(l1)', modulo(transfer(c_loc(values), 0_c_intptr_t), 4096_c_intptr_t) == 0
  deallocate (values)

  halves = [int(z'3c00', 2), int(z'3f80', 2)] ! Each is 1.
  call MPI_Allreduce(MPI_IN_PLACE, halves(1), 1, MPIX_C_FLOAT16, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Allreduce(MPI_IN_PLACE, halves(2), 1, MPIX_BFLOAT16, MPI_SUM, MPI_COMM_WORLD)
  if (ranks == 2 .and. any(halves /= int(z'4000', 2))) error stop 'wrong sum of 16 bits'
  call MPI_Finalize()
end program
