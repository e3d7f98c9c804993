! With floating-point traps on, neither start-up nor the unused lanes of a vector raise one.
program traps_enabled
  use checks
  use mpi_f08
  implicit none
  real :: mine(40), squares(40)
  integer :: count

  call start_test()
  do count = 1, 33
    mine = huge(mine)
    squares = huge(squares)
    mine(:count) = 5
    call MPI_Allreduce(mine, squares, count, MPI_REAL, MPI_PROD, MPI_COMM_WORLD)
    call check(all(squares(:count) == 25), 'the products')
    call check(all(squares(count + 1:) == huge(squares)), 'what lies beyond the count')
  end do
  call end_test()
end program
