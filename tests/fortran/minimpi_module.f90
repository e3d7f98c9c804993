! The calls of the minimpi module, on every kind and shape. Also built with widened default kinds.
program minimpi_module
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64, real128
  use checks
  use minimpi
  use mpi_f08
  implicit none
  integer :: total

  call start_test()
  total = ranks * (ranks + 1) / 2
  call test_kinds()
  call test_shapes()
  call test_rank_order()
  call test_roots()
  call test_communicators()
  call end_test()

contains

  subroutine test_kinds()
    integer, parameter :: extended = selected_real_kind(18), int128 = selected_int_kind(30)
    integer(int8) :: i1
    integer(int16) :: i2
    integer(int32) :: i4
    integer(int64) :: i8
    integer(int128) :: i16
    real(real32) :: r4
    real(real64) :: r8
    real(extended) :: r10
    real(real128) :: r16
    complex(real32) :: c4
    complex(real64) :: c8
    complex(extended) :: c10
    complex(real128) :: c16

    i1 = int(rank + 1, int8)
    i2 = i1 * 300_int16
    i4 = i1 * 2_int32**20
    i8 = i1 * 2_int64**40
    i16 = i1 * 2_int128**100
    r4 = i1
    r8 = i1 * (1 + 2.0_real64**(-40))
    r10 = i1 * (1 + 2.0_extended**(-56))
    r16 = i1 * (1 + 2.0_real128**(-100))
    c4 = r4 * (1.0_real32, -2.0_real32)
    c8 = r8 * (1, -2)
    c10 = r10 * (1, -2)
    c16 = r16 * (1, -2)
    call sum_allreduce(i1)
    call sum_allreduce(i2)
    call sum_allreduce(i4)
    call sum_allreduce(i8)
    call sum_allreduce(i16)
    call check(i1 == total .and. i2 == total * 300 .and. i4 == total * 2**20, 'narrow integers')
    call check(i8 == total * 2_int64**40 .and. i16 == total * 2_int128**100, 'wide integers')
    call sum_allreduce(r4)
    call sum_allreduce(r8)
    call sum_allreduce(r10)
    call sum_allreduce(r16)
    call check(r4 == total .and. r8 == total * (1 + 2.0_real64**(-40)), 'single and double')
    call check(r10 == total * (1 + 2.0_extended**(-56)), 'extended precision')
    call check(r16 == total * (1 + 2.0_real128**(-100)), 'quadruple precision')
    call sum_allreduce(c4)
    call sum_allreduce(c8)
    call sum_allreduce(c10)
    call sum_allreduce(c16)
    call check(c4 == r4 * (1, -2) .and. c8 == r8 * (1, -2), 'narrow complex')
    call check(c10 == r10 * (1, -2) .and. c16 == r16 * (1, -2), 'wide complex')
  end subroutine

  subroutine test_shapes()
    type :: particle
      real :: mass
      integer :: charge
    end type
    real :: field(3, 4, 2, 2, 3), expected(3, 4, 2, 2, 3)
    integer :: seven(2, 1, 2, 1, 2, 1, 2), i
    complex, allocatable :: empty(:, :)
    type(particle) :: particles(5)

    expected = reshape([(real(i), i = 1, size(field))], shape(field))
    field = expected * (rank + 1)
    call sum_allreduce(field)
    call check(all(field == expected * total), 'five dimensions')

    field = expected + rank
    expected = field
    expected(3:1:-2, 2:, :, 2, ::2) = expected(3:1:-2, 2:, :, 2, ::2) - rank + ranks - 1
    call max_allreduce(field(3:1:-2, 2:, :, 2, ::2))
    call check(all(field == expected), 'a strided section, and nothing around it')

    seven = 10 - rank
    call min_allreduce(seven)
    call check(all(seven == 11 - ranks), 'seven dimensions')

    particles = particle(1, rank)
    call sum_allreduce(particles%mass)
    call check(all(particles%mass == ranks .and. particles%charge == rank), 'a component')

    allocate (empty(3, 0))
    call sum_allreduce(empty)
    call sum_allreduce(field(3:2, :, 1, 1, 1))
    call check(all(field == expected), 'an empty section')
  end subroutine

  subroutine test_rank_order()
    real :: mine, folded
    integer :: other

    folded = 0
    do other = 0, ranks - 1
      folded = folded + (-7.1)**other / 3
      if (other == rank) mine = (-7.1)**other / 3
    end do
    call sum_allreduce(mine)
    call check(mine == folded, 'the sum in rank order')
  end subroutine

  subroutine test_roots()
    integer :: last, numbers(6)
    logical :: flags(3)
    character(5) :: words(3)

    last = ranks - 1
    numbers = rank + 1
    call sum_reduce(numbers(::2), last)
    call check(all(numbers(::2) == merge(total, int(rank + 1), rank == last)), 'sum_reduce')
    call check(all(numbers(2::2) == rank + 1), 'the gaps of sum_reduce')
    call broadcast(numbers)
    call check(all(numbers == 1), 'the root is rank 0 by default')

    flags = [rank == last, .false., .true.]
    call broadcast(flags, root=last)
    call check(all(flags .eqv. [.true., .false., .true.]), 'logicals')
    words = 'other'
    if (rank == last) words = ['alpha', 'other', 'gamma']
    call broadcast(words(::2), last)
    call check(all(words == ['alpha', 'other', 'gamma']), 'strings')
  end subroutine

  subroutine test_communicators()
    type(MPI_Comm) :: half
    integer(int32) :: members, ierror, class
    integer :: ones(2)

    call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2_int32), rank, half)
    call MPI_Comm_size(half, members)
    ones = 1
    call sum_allreduce(ones(1), half)
    call sum_allreduce(ones(2), comm=half%MPI_VAL, ierror=ierror)
    call check(all(ones == members) .and. ierror == MPI_SUCCESS, 'both forms of a communicator')

    call MPI_Comm_set_errhandler(half, MPI_ERRORS_RETURN)
    call broadcast(ones, members, half, ierror)
    call MPI_Error_class(ierror, class)
    call check(class == MPI_ERR_ROOT, 'a root out of range')
    call MPI_Comm_free(half)
  end subroutine
end program
