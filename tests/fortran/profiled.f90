! Calls that a profiling layer in C wraps, and conversions that are reached without mpi.h.
subroutine wait_by_header(request)
  implicit none
  include 'mpif.h'
  integer :: request, e

  call MPI_Wait(request, MPI_STATUS_IGNORE, e)
end subroutine

subroutine wait_by_f08()
  use mpi_f08
  implicit none
  type(MPI_Request) :: request

  request = MPI_REQUEST_NULL
  call MPI_Wait(request, MPI_STATUS_IGNORE)
end subroutine

program profiled
  use, intrinsic :: iso_c_binding
  use checks
  use mpi
  implicit none
  interface
    type(c_ptr) function comm_f2c(comm) bind(C, name='MPI_Comm_f2c')
      import
      integer(c_int), value :: comm
    end function
    integer(c_int) function comm_c2f(comm) bind(C, name='PMPI_Comm_c2f')
      import
      type(c_ptr), value :: comm
    end function
    integer(c_int) function statuses_ignored() bind(C)
      import
    end function
  end interface
  integer :: copy, request, status(MPI_STATUS_SIZE), e

  call start_test()
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, e)
  call check(comm_c2f(comm_f2c(copy)) == copy, 'a handle through bind(C)')
  call MPI_Comm_free(copy, e)

  request = MPI_REQUEST_NULL
  call MPI_Wait(request, MPI_STATUS_IGNORE, e)
  call wait_by_header(request)
  call wait_by_f08()
  call MPI_Wait(request, status, e)
  call check(statuses_ignored() == 3, 'MPI_F_STATUS_IGNORE in each interface')
  call check(status(MPI_TAG) == MPI_ANY_TAG, 'a status through the PMPI_ conversion')
  call end_test()
end program
