! Tests of test-drive, for outside.py.
include 'minimpi/test_drive.f90'

module driven_tests
  use mpi_f08
  use minimpi_test, only: check_equal, test_rank
  use minimpi_test_drive
  use testdrive
  implicit none
contains
  subroutine collect(tests)
    type(unittest_type), allocatable, intent(out) :: tests(:)
    tests = [new_unittest('returns', test_returns), new_unittest('goes-on', test_goes_on), &
             new_unittest('passes', test_passes), new_unittest('ends', test_ends)]
  end subroutine

  subroutine test_returns(error)
    type(error_type), allocatable, intent(out) :: error
    call run_on_ranks(error, 'returns', only_rank_0, [3])
  end subroutine

  subroutine test_goes_on(error)
    type(error_type), allocatable, intent(out) :: error
    call run_on_ranks(error, 'goes on', with_our_check, [2])
  end subroutine

  subroutine test_passes(error)
    type(error_type), allocatable, intent(out) :: error
    call run_on_ranks(error, 'passes', only_rank_0, [1])
  end subroutine

  subroutine test_ends(error)
    type(error_type), allocatable, intent(out) :: error
    call run_on_ranks(error, 'ends', with_last_check, [2])
  end subroutine

  subroutine with_last_check(error)  ! the body
    type(error_type), allocatable, intent(out) :: error
    call check(error, .true.)
    if (has_failed(error)) return
    call check(error, test_rank == 0, 'not the first')
  end subroutine

  subroutine only_rank_0(error)
    type(error_type), allocatable, intent(out) :: error
    call check(error, test_rank /= 2, 'not the last')
    if (has_failed(error)) return  ! the return
    call MPI_Barrier(MPI_COMM_WORLD)
  end subroutine

  subroutine with_our_check(error)
    type(error_type), allocatable, intent(out) :: error
    call check_equal(test_rank, 0)  ! the check
  end subroutine
end module

program driven
  use, intrinsic :: iso_fortran_env, only: error_unit
  use driven_tests
  integer :: failed = 0
  call run_testsuite(collect, error_unit, failed, parallel=.false.)
  print '(i0, a)', failed, ' failed'
end program
