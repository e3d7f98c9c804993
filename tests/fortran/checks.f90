! What the Fortran tests share. A failed check ends the job with its description.
module checks
  use, intrinsic :: iso_fortran_env, only: error_unit, int32
  implicit none
  private
  public :: check, random_in, start_test, end_test
  integer(int32), public, protected :: rank, ranks, left, right

contains

  subroutine start_test()
    use mpi, only: MPI_COMM_WORLD, MPI_Comm_rank, MPI_Comm_size, MPI_Init
    integer :: length, i
    integer(int32) :: ierror

    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
    left = modulo(rank - 1_int32, ranks)
    right = modulo(rank + 1_int32, ranks)
    call random_seed(size=length)
    call random_seed(put=[(i, i = 1, length)])
  end subroutine

  subroutine end_test()
    use mpi, only: MPI_Finalize
    integer(int32) :: ierror

    call MPI_Finalize(ierror)
  end subroutine

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) then
      write (error_unit, '(a, i0, 2a)') 'rank ', rank, ' failed: ', what
      error stop
    end if
  end subroutine

  ! Every rank draws the same numbers.
  integer function random_in(first, last)
    integer, intent(in) :: first, last
    real :: fraction

    call random_number(fraction)
    random_in = min(first + int(fraction * (last - first + 1)), last)
  end function
end module
