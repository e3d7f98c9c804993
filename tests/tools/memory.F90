! Mistakes with Fortran's arrays, on two ranks, with mpi_f08 or else the module mpi.
program memory
#ifdef USE_MPI_F08
  use mpi_f08
  implicit none
  type(MPI_Request) :: request
#else
  use mpi
  implicit none
  integer :: request
#endif
  real(8), asynchronous :: reals(8)
  complex(8) :: pairs(2)
  integer :: numbers(4), rank, ierror
  integer, allocatable :: room(:)
  character(20) :: mode

  call get_command_argument(1, mode)
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  reals = 0
  pairs = 0
  numbers = [1, 2, 3, 4]
  call MPI_Bcast(reals(3), 4, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierror)
  call MPI_Bcast(pairs, 4, MPI_REAL8, 0, MPI_COMM_WORLD, ierror)
  call MPI_Bcast(mode, len(mode), MPI_CHARACTER, 0, MPI_COMM_WORLD, ierror)
  call MPI_Allreduce(MPI_IN_PLACE, numbers, 4, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, ierror)
  call MPI_Allgather(reals(numbers(2:3)), 2, MPI_REAL8, reals(1::2), 2, MPI_REAL8, MPI_COMM_WORLD, ierror)
  select case (mode)
  case ('kind')
    call MPI_Bcast(reals, 8, MPI_REAL, 0, MPI_COMM_WORLD, ierror) ! wrong kind
  case ('count')
    call MPI_Bcast(numbers, 5, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror) ! wrong count
  case ('section')
    call MPI_Allgather(pairs, 4, MPI_REAL8, reals(::2), 4, MPI_REAL8, MPI_COMM_WORLD, ierror) ! short
  case ('pending')
    call MPI_Ibcast(reals(::2), 5, MPI_REAL8, 0, MPI_COMM_WORLD, request, ierror) ! pending section
  case ('refused')
    call MPI_Isend(reals(::2), 5, MPI_REAL8, 0, 0, MPI_COMM_WORLD, request, ierror) ! refused send
  case ('attached')
    allocate (room(100))
    call MPI_Buffer_attach(room, 400 + MPI_BSEND_OVERHEAD, ierror) ! the attaching
  case ('print')
    call MPI_Ibcast(reals, 8, MPI_REAL8, 0, MPI_COMM_WORLD, request, ierror) ! pending broadcast
    print *, reals ! the output
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  end select
  call MPI_Finalize(ierror)
end program
