! Test cases that start their own ranks; see docs/unit-tests.md. For each case, the program is run
! again on that many ranks, which pass over all other cases. The work is done in the C++ files here.
module minimpi_test
  use, intrinsic :: iso_c_binding, only: c_bool, c_char, c_int
  implicit none
  private
  public :: run_case, finish_tests, check_that, check_equal, test_rank, test_nb_procs
  public :: test_setting, expect_error, expect_deadlock, thread_multiple, time_limit
  public :: checked, explored, explored_fully
  public :: enters_case, leave_case

  integer(c_int), protected :: test_rank = 0, test_nb_procs = 1

  ! The same as minimpi::TestSetting in minimpi/testing/settings.hpp.
  type, bind(C) :: test_setting
    integer(c_int) :: value, kind
  end type
  enum, bind(C)
    enumerator :: of_ranks, of_error, of_deadlock, of_threads, of_check, of_seeds, of_search, of_time
  end enum
  type(test_setting), parameter :: expect_deadlock = test_setting(1, of_deadlock)
  type(test_setting), parameter :: thread_multiple = test_setting(4096, of_threads)
  type(test_setting), parameter :: checked = test_setting(1, of_check)
  type(test_setting), parameter :: explored_fully = test_setting(1, of_search)

  abstract interface
    subroutine case_body()
    end subroutine
  end interface

  interface
    subroutine minimpi_check_that(condition, message) bind(C)
      type(*), intent(in) :: condition(..)
      type(*), intent(in), optional :: message(..)
    end subroutine

    subroutine check_equal(actual, expected, tolerance, relative, message) &
        bind(C, name='minimpi_check_equal')
      type(*), intent(in) :: actual(..), expected(..)
      type(*), intent(in), optional :: tolerance(..), relative(..), message(..)
    end subroutine

    subroutine finish_tests() bind(C, name='minimpi_finish_tests')
    end subroutine

    ! Ends a rank that has entered a case. With a failure, it ends the other ranks too.
    subroutine leave_case(failure) bind(C, name='minimpi_leave_case')
      type(*), intent(in), optional :: failure(..)
    end subroutine

    logical(c_bool) function minimpi_begin_case(name, settings, is_ours, rank, ranks, length) bind(C)
      import
      type(*), intent(in) :: name(..)
      type(test_setting), intent(in), contiguous :: settings(:)
      logical(c_bool), value :: is_ours
      integer(c_int) :: rank, ranks, length
    end function

    subroutine minimpi_get_failures(text) bind(C)
      import
      character(kind=c_char) :: text(*)
    end subroutine
  end interface

contains

  ! It stands in between, as gfortran 16.2 cannot pass a scalar expression to a bind(C) procedure.
  subroutine check_that(condition, message)
    type(*), intent(in) :: condition(..)
    character(*), intent(in), optional :: message

    if (present(message)) then
      call minimpi_check_that(condition, message)
    else
      call minimpi_check_that(condition)
    end if
  end subroutine

  subroutine run_case(name, body, ranks, settings)
    character(*), intent(in) :: name
    procedure(case_body) :: body
    integer(c_int), intent(in) :: ranks(:)
    type(test_setting), intent(in), optional :: settings(:)
    integer(c_int) :: length

    if (minimpi_begin_case(name, joined(ranks, settings), .true._c_bool, &
                           test_rank, test_nb_procs, length)) then
      call body()
      call leave_case()
    end if
  end subroutine

  ! For a framework that reports by itself. True in the ranks of this case, which then run it and
  ! call leave_case. Elsewhere `failures` is allocated if the case has failed.
  logical function enters_case(name, failures, ranks, settings)
    character(*), intent(in) :: name
    character(:), allocatable, intent(out) :: failures
    integer(c_int), intent(in) :: ranks(:)
    type(test_setting), intent(in), optional :: settings(:)
    integer(c_int) :: length

    enters_case = minimpi_begin_case(name, joined(ranks, settings), .false._c_bool, &
                                     test_rank, test_nb_procs, length)
    if (length > 0) then
      allocate (character(length) :: failures)
      call minimpi_get_failures(failures)
    end if
  end function

  function joined(ranks, settings)
    integer(c_int), intent(in) :: ranks(:)
    type(test_setting), intent(in), optional :: settings(:)
    type(test_setting), allocatable :: joined(:)
    integer :: i

    joined = [(test_setting(ranks(i), of_ranks), i=1, size(ranks))]
    if (present(settings)) joined = [joined, settings]
  end function

  type(test_setting) function expect_error(error_class)
    integer(c_int), intent(in) :: error_class
    expect_error = test_setting(error_class, of_error)
  end function

  type(test_setting) function explored(seeds)
    integer(c_int), intent(in) :: seeds
    explored = test_setting(seeds, of_seeds)
  end function

  type(test_setting) function time_limit(seconds)
    integer(c_int), intent(in) :: seconds
    time_limit = test_setting(seconds, of_time)
  end function
end module
