! The logical operations give the compiler's own .true. and .false., for every mix of three inputs.
program logical_operations
  use checks
  use mpi_f08
  implicit none
  integer, parameter :: n = 77
  logical :: inputs(n, 0:2)
  integer :: i, voter

  call start_test()
  inputs = reshape([((btest(i, voter), i = 1, n), voter = 0, 2)], shape(inputs))
  call expect(MPI_LAND, all(inputs, dim=2), 'MPI_LAND')
  call expect(MPI_LOR, any(inputs, dim=2), 'MPI_LOR')
  call expect(MPI_LXOR, parity(inputs, dim=2), 'MPI_LXOR')
  call end_test()

contains

  subroutine expect(op, expected, name)
    type(MPI_Op), intent(in) :: op
    logical, intent(in) :: expected(n)
    character(*), intent(in) :: name
    logical :: found(n)

    call MPI_Allreduce(inputs(:, rank), found, n, MPI_LOGICAL, op, MPI_COMM_WORLD)
    call check(all(transfer(found, [0]) == transfer(expected, [0])), name)
  end subroutine
end program
