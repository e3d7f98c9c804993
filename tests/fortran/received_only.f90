! A call on a strided section stores only what it received, so other stores to the section survive.
program received_only
  use checks
  use mpi_f08
  implicit none

  call start_test()
  call test_stores_beside_a_broadcast()
  call test_two_gathers_into_one_section()
  call test_persistent()
  call test_other_component()
  call test_receive_that_ends_during_a_blocking_call()
  call test_vector_subscripts_and_components()
  call end_test()

contains

  subroutine test_stores_beside_a_broadcast()
    integer, asynchronous :: row(20)
    type(MPI_Request) :: request

    row = rank
    call MPI_Ibcast(row(1:20:2), 3, MPI_INTEGER, 0, MPI_COMM_WORLD, request)
    row(19) = 42
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(row(1:20:2) == [0, 0, 0, spread(rank, 1, 6), 42]), 'a store beside a broadcast')
  end subroutine

  subroutine test_two_gathers_into_one_section()
    integer, asynchronous :: gathered(4 * ranks), own(2), ones(ranks), low(ranks), high(ranks)
    type(MPI_Request) :: requests(2)
    integer :: i

    gathered = 0
    own = [1 + rank, 1 + ranks + rank]
    ones = 1
    low = [(i, i = 0, ranks - 1)]
    high = low + ranks
    call MPI_Iallgatherv(own(1), 1, MPI_INTEGER, gathered(::2), ones, low, MPI_INTEGER, &
                         MPI_COMM_WORLD, requests(1))
    call MPI_Iallgatherv(own(2), 1, MPI_INTEGER, gathered(::2), ones, high, MPI_INTEGER, &
                         MPI_COMM_WORLD, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call check(all(gathered(::2) == [(i, i = 1, 2 * ranks)]), 'two gathers')
  end subroutine

  subroutine test_persistent()
    real(8), asynchronous :: row(8)
    type(MPI_Request) :: request
    integer :: round

    call MPI_Allreduce_init(MPI_IN_PLACE, row(::2), 2, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, &
                            MPI_INFO_NULL, request)
    do round = 0, 2
      row = round
      call MPI_Start(request)
      row(7) = -round
      call MPI_Wait(request, MPI_STATUS_IGNORE)
      call check(all(row(::2) == round * [ranks, ranks, 1, -1]), 'a persistent sum')
    end do
    call MPI_Request_free(request)
  end subroutine

  subroutine test_other_component()
    type :: pair
      integer :: sent, kept
    end type
    type(pair), asynchronous :: pairs(6)
    type(MPI_Datatype) :: first_of_pair
    type(MPI_Request) :: request

    call MPI_Type_create_resized(MPI_INTEGER, 0_8, 8_8, first_of_pair)
    call MPI_Type_commit(first_of_pair)
    pairs = pair(rank, 0)
    call MPI_Ibcast(pairs(::2), 3, first_of_pair, 0, MPI_COMM_WORLD, request)
    pairs%kept = 7
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(pairs(::2)%sent == 0) .and. all(pairs%kept == 7), 'the other component')
    call MPI_Type_free(first_of_pair)
  end subroutine

  subroutine test_receive_that_ends_during_a_blocking_call()
    integer, asynchronous :: row(8)
    type(MPI_Request) :: request

    row = 0
    call MPI_Irecv(row(7), 1, MPI_INTEGER, left, 1, MPI_COMM_WORLD, request)
    call MPI_Send(11, 1, MPI_INTEGER, right, 1, MPI_COMM_WORLD)
    call MPI_Send(22, 1, MPI_INTEGER, right, 2, MPI_COMM_WORLD)
    call MPI_Recv(row(::2), 1, MPI_INTEGER, left, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(row(::2) == [22, 0, 0, 11]), 'a receive beside a blocking one')
  end subroutine

  subroutine test_vector_subscripts_and_components()
    type :: point
      real(8) :: x
      integer :: label
    end type
    type(point) :: points(3)
    integer :: values(4), picked(2), least(2), got(2)

    values = [1, 2, 3, 4] + rank
    picked = [4, 1]
    call MPI_Allreduce(values(picked), least, 2, MPI_INTEGER, MPI_MIN, MPI_COMM_WORLD)
    call check(all(least == [4, 1]), 'a vector subscript in a reduction')
    call PMPI_Sendrecv(values(picked), 2, MPI_INTEGER, right, 0, got, 2, MPI_INTEGER, left, 0, &
                       MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call check(all(got == [4, 1] + left), 'a vector subscript in a message')
    points = point(1, 5)
    call MPI_Allreduce(2 * points%label, values, 3, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD)
    call MPI_Allreduce(MPI_IN_PLACE, points%x, 3, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD)
    call check(all(values(:3) == 10) .and. all(points%x == ranks) .and. all(points%label == 5), &
               'components')
  end subroutine
end program
