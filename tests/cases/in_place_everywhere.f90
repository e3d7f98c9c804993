! One program uses all three interfaces, and each one's MPI_IN_PLACE is recognised.
program in_place_everywhere
  use checks
  implicit none

  call start_test()
  call check(product_by_header(rank + 2) == 24, 'mpif.h')
  call check(product_by_mpi(rank + 2) == 24, 'use mpi')
  call check(product_by_f08(rank + 2) == 24, 'use mpi_f08')
  call end_test()

contains

  integer function product_by_header(factor) result(x)
    include 'mpif.h'
    integer, intent(in) :: factor
    integer :: ierror

    x = factor
    call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_INTEGER, MPI_PROD, MPI_COMM_WORLD, ierror)
  end function

  integer function product_by_mpi(factor) result(x)
    use mpi
    integer, intent(in) :: factor
    integer :: ierror

    x = factor
    call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_INTEGER, MPI_PROD, MPI_COMM_WORLD, ierror)
  end function

  integer function product_by_f08(factor) result(x)
    use mpi_f08
    integer, intent(in) :: factor

    x = factor
    call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_INTEGER, MPI_PROD, MPI_COMM_WORLD)
  end function
end program
