! Cases for fortran.py. Those whose names start with "bad" must fail.
module bodies
  use mpi_f08
  use minimpi_test
  implicit none
contains
  subroutine sums()
    integer :: total
    call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call check_equal(total, test_nb_procs)
    if (test_rank == 0) print '(a, i0)', 'summed ', total
  end subroutine

  subroutine kinds()
    real :: grid(4, 3)
    grid = 1
    grid(2, :) = 2
    call check_equal(grid(1::2, :), 1)
    call check_equal(grid(2, :), [2.0d0, 2.0d0, 2.1d0], tolerance=0.2)
    call check_equal(1001.0, 1000, relative=2d-3)
    call check_equal((1.0, 2.0), (1.0d0, 2.05d0), 0.1)
    call check_equal('ab  ', 'ab')
    call check_equal(grid(1:0, 1), 7)
    call check_that(grid > 0)
  end subroutine

  subroutine values()
    real(8) :: grid(2, 3), zero
    grid = 1
    zero = 0
    grid(2, 2) = 1.5d0
    if (test_rank == 1) call check_equal(grid, 1, 0.25, message='<heat & "more">')  ! the array
    call check_equal(huge(1_8), huge(1_8) - 1)
    call check_equal(zero / zero, zero / zero, tolerance=1)
    call check_equal(1.0, 1 / zero, relative=1)
    call check_equal(grid, [1, 2])
    call check_equal('a', 'b')
    call check_equal('a', 1)
    call check_equal((1.0, 2.0), (1.0, 3.0), 0.5)
    call check_equal(1, 1, 'words')
    call check_that(test_rank == 0, 'first')  ! the condition
  end subroutine

  subroutine crash()
    integer, pointer :: nothing
    nothing => null()
    if (test_rank == 1) nothing = 1  ! the crash
    call MPI_Barrier(MPI_COMM_WORLD)
  end subroutine

  subroutine stops()
    if (test_rank == 1) error stop 3
    call MPI_Barrier(MPI_COMM_WORLD)
  end subroutine

  subroutine stuck()
    if (test_rank == 0) call MPI_Barrier(MPI_COMM_WORLD)  ! the barrier
  end subroutine

  subroutine wrong_rank()
    call MPI_Send(1, 1, MPI_INTEGER, 9, 0, MPI_COMM_WORLD)
  end subroutine

  subroutine mismatch()
    real :: number
    if (test_rank == 0) call MPI_Send(1, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD)
    if (test_rank == 1) call MPI_Recv(number, 1, MPI_REAL, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  end subroutine

  subroutine race()
    integer :: sender, got
    if (test_rank > 0) call MPI_Send(test_rank, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)
    do sender = 1, merge(2, 0, test_rank == 0)
      call MPI_Recv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
      call check_equal(got, sender)
    end do
  end subroutine

  subroutine endless()
    do
      call sleep(1)
    end do
  end subroutine
end module

program fortran_cases
  use bodies
  character(9) :: mistake
  call get_environment_variable('MISTAKE', mistake)
  print '(a)', 'before the cases'
  if (mistake == 'outside') call check_that(.true.)
  call run_case('sums', sums, ranks=[1, 3])
  call run_case('kinds', kinds, [1])
  call run_case('error', wrong_rank, [2], [expect_error(MPI_ERR_RANK)])
  call run_case('deadlock', stuck, [2], [expect_deadlock])
  call run_case('mismatch', mismatch, [2])
  call run_case('explored', kinds, [2], [checked, explored_fully, thread_multiple])
  call run_case('bad: values', values, [2])
  call run_case('bad: crash', crash, [2])
  call run_case('bad: stop', stops, [2])
  call run_case('bad: twice', sums, [2])
  call run_case('bad: twice', stuck, [2])
  call run_case('bad: checked', mismatch, [2], [checked])
  call run_case('bad: seeds', race, [3], [explored(50)])
  call run_case('bad: search', race, [3], [explored_fully])
  call run_case('bad: endless', endless, [1], [time_limit(1)])
  if (mistake /= 'unended') call finish_tests()
end program
