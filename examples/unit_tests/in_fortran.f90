module cases
  use mpi_f08
  use minimpi_test
  implicit none
contains
  subroutine sums_the_ranks()
    real :: total, expected
    call MPI_Allreduce(0.1 * test_rank, total, 1, MPI_REAL, MPI_SUM, MPI_COMM_WORLD)
    expected = 0.05 * test_nb_procs * (test_nb_procs - 1)
    call check_equal(total, expected, tolerance=1e-6)
  end subroutine
end module

program in_fortran
  use cases
  call run_case('sums the ranks', sums_the_ranks, ranks=[1, 3, 5])
  call finish_tests()
end program
