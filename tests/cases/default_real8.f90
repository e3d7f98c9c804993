! Under -fdefault-real-8, a program can still find the datatype of its REAL.
program default_real8
  use checks
  use mpi
  implicit none
  real, parameter :: tiny_part = 2.0**(-45)
  real :: values(2)
  integer :: width, matching, ierror

  call start_test()
  call MPI_Sizeof(values, width, ierror)
  call check(width == 8, 'MPI_Sizeof follows the flag')
  call MPI_Type_match_size(MPI_TYPECLASS_REAL, width, matching, ierror)
  values = [1 + tiny_part, real(rank)]
  call MPI_Allreduce(MPI_IN_PLACE, values, 2, matching, MPI_SUM, MPI_COMM_WORLD, ierror)
  call check(all(values == [2 + 2 * tiny_part, 1.0]), 'the sum keeps double precision')
  call end_test()
end program
