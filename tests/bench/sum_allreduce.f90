! Prints the time of sum_allreduce on one number, in percent of that of the C call. The two take
! turns in short batches, and each pair of batches gives one figure.
program sum_allreduce_cost
  use, intrinsic :: iso_c_binding
  use mpi, only: MPI_COMM_WORLD, MPI_DOUBLE_PRECISION, MPI_SUM
  use mpi_f08, only: MPI_Finalize, MPI_Init, MPI_Wtime
  use minimpi, only: sum_allreduce
  implicit none
  interface
    integer(c_int) function c_allreduce(send, receive, count, datatype, op, comm) &
        bind(C, name='MPI_Allreduce')
      import :: c_double, c_int, c_intptr_t
      integer(c_intptr_t), value :: send, datatype, op, comm
      real(c_double) :: receive
      integer(c_int), value :: count
    end function
  end interface
  ! Predefined handles have the same values in both languages.
  integer(c_intptr_t), parameter :: in_place = 1, world = MPI_COMM_WORLD
  integer(c_intptr_t), parameter :: doubles = MPI_DOUBLE_PRECISION, add = MPI_SUM
  integer, parameter :: batches = 25, calls = 10000
  real(c_double) :: from_c, from_fortran, start, middle
  integer :: batch, i

  call MPI_Init()
  do batch = 1, batches
    start = MPI_Wtime()
    do i = 1, calls
      from_c = i
      if (c_allreduce(in_place, from_c, 1, doubles, add, world) /= 0) error stop
    end do
    middle = MPI_Wtime()
    do i = 1, calls
      from_fortran = i
      call sum_allreduce(from_fortran)
    end do
    print *, 'figure sum_allreduce:8', 100 * (MPI_Wtime() - middle) / (middle - start), 0, 0
    if (nint(from_c) /= 2 * calls .or. nint(from_fortran) /= 2 * calls) error stop 'wrong sum'
  end do
  call MPI_Finalize()
end program
