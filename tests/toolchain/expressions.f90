! Scalar expressions as arguments, which some versions of gfortran pass wrongly to bind(C).
program expressions
  use mpi_f08
  use minimpi_test
  implicit none
  call run_case('expressions', pass_them, ranks=[2])
  call finish_tests()
contains
  subroutine pass_them()
    integer :: total
    call MPI_Allreduce(test_rank + 1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call check_that(total == 3)
    call check_that(abs(0.5 * total - 1.5) < 1e-6, 'half' // ' of it')
  end subroutine
end program
