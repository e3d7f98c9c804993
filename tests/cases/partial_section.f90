! A count may stop in the middle of a column of a strided section, blocking or not.
program partial_section
  use checks
  use mpi_f08
  implicit none
  integer, parameter :: expected(9) = [1, 3, 5, 13, 15, 17, 25, 0, 0]
  integer, asynchronous :: table(6, 5), received(9)
  type(MPI_Request) :: request
  integer :: i

  call start_test()
  call check(MPI_SUBARRAYS_SUPPORTED, 'MPI_SUBARRAYS_SUPPORTED')
  table = reshape([(i, i = 1, size(table))], shape(table))
  received = 0
  call MPI_Sendrecv(table(::2, ::2), 7, MPI_INTEGER, 0, 0, received, 9, MPI_INTEGER, 0, 0, &
                    MPI_COMM_SELF, MPI_STATUS_IGNORE)
  call check(all(received == expected), 'a blocking send')
  received = 0
  call MPI_Issend(table(::2, ::2), 7, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request)
  call MPI_Recv(received, 9, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call check(all(received == expected), 'a nonblocking send')
  call end_test()
end program
