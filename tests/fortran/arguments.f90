! The arguments that differ from C's: strings, indices, logicals, statuses and special variables.
program arguments
  use checks
  use mpi_f08
  implicit none

  call start_test()
  call test_strings()
  call test_indices()
  call test_topologies()
  call test_addresses()
  call test_large_counts()
  call test_integer_status()
  call end_test()

contains

  subroutine test_strings()
    type(MPI_Info) :: info
    character(MPI_MAX_OBJECT_NAME) :: name
    character(8) :: value
    integer :: length
    logical :: is_set

    call MPI_Comm_set_name(MPI_COMM_SELF, ' me   ')
    name = repeat('x', len(name))
    call MPI_Comm_get_name(MPI_COMM_SELF, name, length)
    call check(name == ' me' .and. length == 3, 'a name keeps only its leading blanks')

    call MPI_Info_create(info)
    call MPI_Info_set(info, '  key ', '  two words  ')
    length = 3
    call MPI_Info_get_string(info, 'key', length, value, is_set)
    call check(is_set .and. value == 'two' .and. length == 9, 'a value that is cut short')
    call MPI_Info_get(info, 'other', len(value), value, is_set)
    call check(.not. is_set .and. value == 'two', 'a missing key leaves the variable alone')
    call MPI_Info_get_nthkey(info, 0, value)
    call check(value == 'key', 'a key in a short variable')
    call MPI_Info_free(info)
  end subroutine

  subroutine test_indices()
    type(MPI_Request) :: requests(3)
    type(MPI_Status) :: statuses(3)
    integer, asynchronous :: received
    integer :: index, count, indices(3)
    logical :: is_done

    requests = MPI_REQUEST_NULL
    call MPI_Testany(3, requests, index, is_done, MPI_STATUS_IGNORE)
    call check(is_done .and. index == MPI_UNDEFINED, 'no index')
    call MPI_Irecv(received, 1, MPI_INTEGER, left, 7, MPI_COMM_WORLD, requests(3))
    call MPI_Send(rank, 1, MPI_INTEGER, right, 7, MPI_COMM_WORLD)
    call MPI_Waitsome(3, requests, count, indices, statuses)
    call check(count == 1 .and. indices(1) == 3 .and. received == left, 'indices start at 1')
    call check(statuses(1)%MPI_TAG == 7 .and. all(requests == MPI_REQUEST_NULL), 'its status')
    call MPI_Ibarrier(MPI_COMM_WORLD, requests(1))
    call MPI_Waitany(3, requests, index, MPI_STATUS_IGNORE)
    call check(index == 1, 'an index starts at 1')
  end subroutine

  subroutine test_topologies()
    type(MPI_Comm) :: comm
    integer :: dims(2), coords(2), indegree, outdegree, received
    logical :: periods(2), is_weighted

    call MPI_Cart_create(MPI_COMM_WORLD, 2, [ranks, 1], [.false., .true.], .false., comm)
    call MPI_Cart_get(comm, 2, dims, periods, coords)
    call check(all(periods .eqv. [.false., .true.]) .and. coords(1) == rank, 'arrays of logicals')
    call MPI_Comm_free(comm)

    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [left], MPI_UNWEIGHTED, 1, [right], &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., comm)
    call MPI_Dist_graph_neighbors_count(comm, indegree, outdegree, is_weighted)
    call check(.not. is_weighted, 'MPI_UNWEIGHTED')
    call MPI_Neighbor_alltoallw(rank, [1], [0_MPI_ADDRESS_KIND], [MPI_INTEGER], received, [1], &
                                [0_MPI_ADDRESS_KIND], [MPI_INTEGER], comm)
    call check(received == left, 'a datatype for each neighbour')
    call MPI_Comm_free(comm)
  end subroutine

  subroutine test_addresses()
    integer, volatile :: number
    integer :: lookalike, total
    integer(MPI_ADDRESS_KIND) :: address
    type(MPI_Datatype) :: absolute

    number = rank + 40
    call MPI_Get_address(number, address)
    call MPI_Type_create_struct(1, [1], [address], [MPI_INTEGER], absolute)
    call MPI_Type_commit(absolute)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, MPI_COMM_WORLD)
    call check(number == 40, 'MPI_BOTTOM')
    call MPI_Type_free(absolute)

    lookalike = MPI_IN_PLACE
    total = 99
    call MPI_Allreduce(lookalike, total, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD)
    call check(total == lookalike, 'a buffer with the value of MPI_IN_PLACE is data')
  end subroutine

  subroutine test_large_counts()
    integer(MPI_COUNT_KIND), parameter :: many = 2_MPI_COUNT_KIND**33
    type(MPI_Datatype) :: huge_type
    integer(MPI_COUNT_KIND) :: wide
    integer :: narrow

    call MPI_Type_contiguous(many, MPI_INTEGER, huge_type)
    call MPI_Type_size(huge_type, wide)
    call MPI_Type_size(huge_type, narrow)
    call check(wide == 4 * many .and. narrow == MPI_UNDEFINED, 'the kind picks the form')
    call MPI_Type_free(huge_type)
  end subroutine
end program

subroutine test_integer_status()
  use checks
  use mpi
  implicit none
  integer :: status(MPI_STATUS_SIZE), again(MPI_STATUS_SIZE), sent(3), received(4), count, ierror
  type(MPI_Status) :: typed

  sent = 0
  call MPI_Sendrecv(sent, 3, MPI_INTEGER, right, 9, received, 4, MPI_INTEGER, MPI_ANY_SOURCE, &
                    MPI_ANY_TAG, MPI_COMM_WORLD, status, ierror)
  call check(status(MPI_SOURCE) == left .and. status(MPI_TAG) == 9, 'the fields of a status')
  call MPI_Status_f2f08(status, typed, ierror)
  call MPI_Status_f082f(typed, again, ierror)
  call MPI_Get_count(again, MPI_INTEGER, count, ierror)
  call check(typed%MPI_SOURCE == left .and. count == 3, 'a status there and back')
end subroutine
