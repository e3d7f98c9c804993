! Handles and attributes pass between Fortran and C, and a profiler can replace a procedure.
program with_c
  use, intrinsic :: iso_c_binding, only: c_int
  use checks
  use mpi
  implicit none
  interface
    integer(c_int) function exchange_in_c(comm, keyval, request) bind(C)
      import :: c_int
      integer(c_int), value :: comm, keyval
      integer(c_int) :: request
    end function
  end interface
  integer :: comm, keyval, request, barriers, ierror
  integer(MPI_ADDRESS_KIND) :: value
  logical :: is_set
  common /profile/ barriers

  call start_test()
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierror)
  value = 0
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, keyval, value, ierror)
  call MPI_Comm_set_attr(comm, keyval, 42_MPI_ADDRESS_KIND, ierror)
  call check(exchange_in_c(comm, keyval, request) == 42, 'C sees a pointer to the integer')
  call MPI_Comm_get_attr(comm, keyval, value, is_set, ierror)
  call check(is_set .and. value == 64, 'Fortran sees the address')
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  call check(request == MPI_REQUEST_NULL, 'a request from C')

  barriers = 0
  call MPI_Barrier(comm, ierror)
  call check(barriers == 1 .and. ierror == MPI_SUCCESS, 'the profiling interface')
  call MPI_Comm_free(comm, ierror)
  call end_test()
end program

subroutine MPI_Barrier(comm, ierror)
  use mpi, only: PMPI_Barrier
  implicit none
  integer, intent(in) :: comm
  integer :: ierror
  integer :: barriers
  common /profile/ barriers

  barriers = barriers + 1
  call PMPI_Barrier(comm, ierror)
end subroutine
