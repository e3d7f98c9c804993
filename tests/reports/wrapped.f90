! Calls MPI through a module, and makes the mistake that its argument names.
module mp
  use mpi_f08
  implicit none
contains
  subroutine receive(values, source)
    integer, asynchronous :: values(:, :)
    integer, intent(in) :: source
    type(MPI_Request) :: request
    call MPI_Irecv(values, 5, MPI_INTEGER, source, 0, MPI_COMM_WORLD, request) ! the receive
    call MPI_Wait(request, MPI_STATUS_IGNORE) ! the wait
  end subroutine

  subroutine total(value)
    real :: value
    call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_REAL, MPI_SUM, MPI_COMM_WORLD)
  end subroutine
end module

program plasma
  use mp
  implicit none
  integer :: rank, field(6, 4)
  real :: energy = 1, mass = 2
  character(20) :: mode
  call get_command_argument(1, mode)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (mode == 'stuck') then
    call step() ! the step
  else if (rank == 0) then
    call total(energy)
    call total(mass)
  else
    call total(mass)
    call total(energy)
  end if
  call MPI_Finalize() ! the end
contains
  subroutine step()
    if (rank == 0) call receive(field(1:3:2, :), 1) ! the section
  end subroutine
end program
