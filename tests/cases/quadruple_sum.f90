! MPI_REAL16 is IEEE quadruple precision. C's long double has the same size, but too few digits.
program quadruple_sum
  use, intrinsic :: iso_fortran_env, only: real128
  use checks
  use mpi_f08
  implicit none
  real(real128), parameter :: last_digit = 2.0_real128**(-105)
  real(real128) :: term, total

  call start_test()
  term = 0.75_real128 + rank * last_digit
  call MPI_Allreduce(term, total, 1, MPI_REAL16, MPI_SUM, MPI_COMM_WORLD)
  call check(total - 1.5_real128 == last_digit, 'the last digit survives')
  call end_test()
end program
