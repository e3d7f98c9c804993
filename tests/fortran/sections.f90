! Random array sections as buffers. The model is Fortran's own pack and unpack of the section.
program sections
  use checks
  use mpi_f08
  implicit none
  integer, parameter :: n = 6, ways = 7
  integer, asynchronous :: grid(n, n, n), flat(n**3)
  integer :: first(3), last(3), step(3), count, trial, i

  call start_test()
  do trial = 1, 60 * ways
    do i = 1, 3
      first(i) = random_in(1, n)
      last(i) = random_in(1, n)
      step(i) = sign(random_in(1, 3), last(i) - first(i))
    end do
    grid = reshape([(1000 * rank + i, i = 1, n**3)], shape(grid))
    call try(grid(first(1):last(1):step(1), first(2):last(2):step(2), first(3):last(3):step(3)))
  end do
  call test_persistent_collective()
  call test_sends_that_have_left()
  call test_refusals()
  call test_module_mpi()
  call end_test()

contains

  ! In each way, the first `count` elements of the section end as those of the rank to the left.
  subroutine try(section)
    integer, asynchronous :: section(:, :, :)
    integer :: expected(n, n, n), elements(size(section))
    type(MPI_Request) :: requests(2)
    type(MPI_Datatype) :: whole
    logical :: is_done

    count = random_in(0, size(section))
    elements = pack(section, .true.)
    flat(:count) = elements(:count)
    elements(:count) = elements(:count) + 1000 * (left - rank)
    expected = grid
    expected(first(1):last(1):step(1), first(2):last(2):step(2), first(3):last(3):step(3)) = &
      reshape(elements, shape(section))

    select case (mod(trial, ways))
    case (0)
      call MPI_Sendrecv_replace(section, count, MPI_INTEGER, right, 0, left, 0, MPI_COMM_WORLD, &
                                MPI_STATUS_IGNORE)
    case (1)
      call MPI_Irecv(section, count, MPI_INTEGER, left, 0, MPI_COMM_WORLD, requests(1))
      call MPI_Send(flat, count, MPI_INTEGER, right, 0, MPI_COMM_WORLD)
      call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    case (2)
      call MPI_Issend(section, count, MPI_INTEGER, right, 0, MPI_COMM_WORLD, requests(1))
      call MPI_Irecv(flat, count, MPI_INTEGER, left, 0, MPI_COMM_WORLD, requests(2))
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
      section = reshape([flat(:count), elements(count + 1:)], shape(section))
    case (3)
      call MPI_Type_contiguous(count, MPI_INTEGER, whole)
      call MPI_Type_commit(whole)
      call MPI_Irecv(section, 1, whole, left, 0, MPI_COMM_WORLD, requests(1))
      call MPI_Type_free(whole)
      call MPI_Send(flat, count, MPI_INTEGER, right, 0, MPI_COMM_WORLD)
      is_done = .false.
      do while (.not. is_done)
        call MPI_Test(requests(1), is_done, MPI_STATUS_IGNORE)
      end do
    case (4)
      call MPI_Recv_init(section, 4 * count, MPI_BYTE, left, 0, MPI_COMM_WORLD, requests(1))
      call MPI_Send_init(flat, 4 * count, MPI_BYTE, right, 0, MPI_COMM_WORLD, requests(2))
      call MPI_Startall(2, requests)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
      call MPI_Request_free(requests(1))
      call MPI_Request_free(requests(2))
    case (5)
      call MPI_Iallreduce(MPI_IN_PLACE, section, count, MPI_INTEGER, MPI_MIN, MPI_COMM_WORLD, &
                          requests(1))
      call MPI_Waitany(1, requests, i, MPI_STATUS_IGNORE)
      section = section + reshape([(merge(1000 * left, 0, i <= count), i = 1, size(section))], &
                                  shape(section))
    case (6)
      call MPI_Isendrecv_replace(section, count, MPI_INTEGER, right, 0, left, 0, MPI_COMM_WORLD, &
                                 requests(1))
      call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    end select
    call check(all(grid == expected), 'way ' // achar(iachar('0') + mod(trial, ways)))
  end subroutine

  subroutine test_persistent_collective()
    type(MPI_Request) :: request

    grid = 0
    call MPI_Allreduce_init(grid(1, :, 1), grid(2, :, 1), n, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, &
                            MPI_INFO_NULL, request)
    do i = 1, 3
      grid(1, :, 1) = i
      call MPI_Start(request)
      call MPI_Wait(request, MPI_STATUS_IGNORE)
      call check(all(grid(2, :, 1) == i * ranks), 'each start reads the section again')
    end do
    grid = 0
    call MPI_Request_free(request)
    call check(all(grid == 0), 'an inactive request writes nothing back')
  end subroutine

  subroutine test_sends_that_have_left()
    type(MPI_Request) :: copied, plain
    type(MPI_Datatype) :: pair
    integer :: got(4)

    call MPI_Type_contiguous(2, MPI_INTEGER, pair)
    call MPI_Type_commit(pair)
    flat(:4) = [1, 2, 3, 4]
    call MPI_Isend(flat(1:4:2), 1, pair, 0, 0, MPI_COMM_SELF, copied)
    call MPI_Isend(flat(1:2), 1, pair, 0, 0, MPI_COMM_SELF, plain)
    call MPI_Request_free(plain)
    call MPI_Recv(got(1:2), 1, pair, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
    call MPI_Recv(got(3:4), 1, pair, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
    call MPI_Wait(copied, MPI_STATUS_IGNORE)
    call MPI_Type_free(pair)
    call check(all(got == [1, 3, 1, 2]), 'one of two short sends is freed')
  end subroutine

  subroutine test_refusals()
    type(MPI_Request) :: request
    character(MPI_MAX_ERROR_STRING) :: message
    integer :: code, class, length

    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
    call MPI_Irecv(grid(1, :, 1), n + 1, MPI_INTEGER, left, 0, MPI_COMM_WORLD, request, code)
    call MPI_Error_class(code, class)
    call MPI_Error_string(code, message, length)
    call check(class == MPI_ERR_COUNT .and. index(message, 'holds 6') > 0, 'too long a count')
    call MPI_Recv(grid(1, :, 1), n + 1, MPI_INTEGER, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, code)
    call MPI_Error_class(code, class)
    call check(class == MPI_ERR_COUNT, 'too long a count in a blocking call')
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL)
  end subroutine
end program

subroutine test_module_mpi()
  use checks
  use mpi
  implicit none
  real, asynchronous :: matrix(4, 5)
  integer :: requests(2), ierror

  matrix = real(rank)
  call MPI_Irecv(matrix(4, :), 5, MPI_REAL, left, 0, MPI_COMM_WORLD, requests(1), ierror)
  call MPI_Isend(matrix(1, :), 5, MPI_REAL, right, 0, MPI_COMM_WORLD, requests(2), ierror)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
  call check(all(matrix(4, :) == left) .and. all(matrix(:3, :) == rank), 'a row, with use mpi')
end subroutine
