! Runs a test of test-drive on ranks of its own. This is compiled with your test-drive, so put
!   include 'minimpi/test_drive.f90'
! at the top of one of your files.
module minimpi_test_drive
  use minimpi_test, only: enters_case, leave_case, test_setting
  use testdrive, only: error_type, test_failed, test_interface
  implicit none
  private
  public :: run_on_ranks, has_failed

  ! The same as allocated(error), but the failure is then reported with this line.
  interface has_failed
    logical(4) function minimpi_has_failed(error)
      import
      type(error_type), allocatable, intent(in) :: error
    end function
  end interface

  interface
    subroutine minimpi_note_body(body)
      import
      procedure(test_interface) :: body
    end subroutine
  end interface

contains

  subroutine run_on_ranks(error, name, body, ranks, settings)
    type(error_type), allocatable, intent(out) :: error
    character(*), intent(in) :: name
    procedure(test_interface) :: body
    integer(4), intent(in) :: ranks(:)
    type(test_setting), intent(in), optional :: settings(:)
    character(:), allocatable :: failures

    if (enters_case(name, failures, ranks, settings)) then
      call minimpi_note_body(body)
      call body(error)
      if (allocated(error)) call leave_case(error%message)
      call leave_case()
    else if (allocated(failures)) then
      call test_failed(error, failures)
    end if
  end subroutine
end module
