! Windows from Fortran: memory from MPI as an array, sections as origins, and attributes.
program windows
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
  use checks
  use mpi_f08
  implicit none
  integer(MPI_ADDRESS_KIND), parameter :: bytes = 4 * 5, start = 0
  integer, pointer, asynchronous :: exposed(:)
  integer, asynchronous :: matrix(3, 5)
  integer(MPI_ADDRESS_KIND) :: value
  type(c_ptr) :: base
  type(MPI_Win) :: window
  type(MPI_Request) :: request
  logical :: is_set
  integer :: i

  call start_test()
  call MPI_Win_allocate(bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, window)
  call c_f_pointer(base, exposed, [5])
  call MPI_Win_get_attr(window, MPI_WIN_SIZE, value, is_set)
  call check(is_set .and. value == bytes, 'MPI_WIN_SIZE')
  call MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, value, is_set)
  call check(is_set .and. value == 4, 'MPI_WIN_DISP_UNIT')
  call MPI_Win_get_attr(window, MPI_WIN_BASE, value, is_set)
  call check(is_set .and. value == transfer(base, value), 'MPI_WIN_BASE')

  matrix = -1
  matrix(1, :) = [(10 * rank + i, i = 1, 5)]
  call MPI_Win_fence(0, window)
  call MPI_Put(matrix(1, 5:1:-1), 5, MPI_INTEGER, right, start, 5, MPI_INTEGER, window)
  call MPI_Win_fence(MPI_MODE_NOSUCCEED, window)
  call check(all(exposed == [(10 * left + i, i = 5, 1, -1)]), 'a put of a reversed row')
  call MPI_Barrier(MPI_COMM_WORLD)

  call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, window)
  call MPI_Get_accumulate(matrix(1, :), 5, MPI_INTEGER, matrix(2, :), 5, MPI_INTEGER, right, &
                          start, 5, MPI_INTEGER, MPI_SUM, window)
  call MPI_Win_flush(right, window)
  call MPI_Rget(matrix(3, :), 4, MPI_INTEGER, right, start, 4, MPI_INTEGER, window, request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Win_unlock(right, window)
  call check(all(matrix(2, :) == matrix(1, 5:1:-1)), 'what an accumulate of a row fetched')
  call check(all(matrix(3, :4) == 20 * rank + 6) .and. matrix(3, 5) == -1, 'part of a row')
  call MPI_Win_free(window)
  call end_test()
end program
