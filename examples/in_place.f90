! Each rank sorts its share of some numbers into a histogram. An in-place allreduce then leaves the
! sum of all the histograms on every rank, in the same array.
program in_place
  use mpi_f08
  use minimpi, only: sum_allreduce
  implicit none
  integer :: rank, ranks, number, digit, histogram(0:9) = 0

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  do number = rank, 999, ranks
    digit = mod(number**2, 10)
    histogram(digit) = histogram(digit) + 1
  end do
  ! The even digits in the standard's way, and the odd ones in the short way, which takes the count
  ! and the datatype from the array.
  call MPI_Allreduce(MPI_IN_PLACE, histogram(0::2), 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call sum_allreduce(histogram(1::2))

  if (rank == ranks - 1) print '(a, *(1x, i0))', 'last digits of 1000 squares:', histogram
  call MPI_Finalize()
end program
