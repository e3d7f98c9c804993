! The calls of fortran/extras.txt, and the predefined callbacks. Built once for each interface.
#ifdef USE_MPI_F08
#define HANDLE(name) type(name)
#else
#define HANDLE(name) integer
#endif

program own_calls
  use checks, only: check
#ifdef USE_MPI_F08
  use mpi_f08
#else
  use mpi
#endif
  implicit none
  character(16) :: mode
  integer :: error, provided

  call get_command_argument(1, mode)
  if (mode == 'threads') then
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
    call check(error == MPI_SUCCESS .and. provided >= MPI_THREAD_FUNNELED, 'MPI_Init_thread')
  else
    call MPI_Init(error)
    call check(error == MPI_SUCCESS, 'MPI_Init')
  end if
  if (mode == 'abort') then
    print '(a)', 'last words'
    call MPI_Abort(MPI_COMM_WORLD, 7, error)
  end if
  call test_environment()
  call test_requests()
  call test_statuses()
  call test_callbacks()
#ifndef USE_MPI_F08
  call test_old_callbacks()
  call test_removed_types()
  call test_removed_handlers()
#endif
  call MPI_Finalize(error)

contains

  logical function has_hint(info, key, wanted)
    HANDLE(MPI_Info), intent(inout) :: info
    character(*), intent(in) :: key, wanted
    character(64) :: value

    call MPI_Info_get(info, key, len(value), value, has_hint, error)
    call MPI_Info_free(info, error)
    if (has_hint) has_hint = value == wanted
  end function

  subroutine test_environment()
    HANDLE(MPI_Info) :: info
    HANDLE(MPI_Session) :: session
    logical :: truth, falsehood, is_set
    integer :: sets

    call MPI_Pcontrol(1)
    call MPI_Info_create_env(info, error)
    call check(has_hint(info, 'maxprocs', '1'), 'MPI_Info_create_env')
    call MPI_Abi_get_fortran_info(info, error)
    call check(has_hint(info, 'mpi_double_precision_size', '8'), 'MPI_Abi_get_fortran_info')
    truth = .false.
    falsehood = .true.
    call MPI_Abi_get_fortran_booleans(4, truth, falsehood, is_set, error)
    call check(is_set .and. truth .and. .not. falsehood, 'MPI_Abi_get_fortran_booleans')
    call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session, error)
    call MPI_Session_get_num_psets(session, MPI_INFO_NULL, sets, error)
    call check(sets >= 2, 'MPI_Session_init')
    call MPI_Session_finalize(session, error)
  end subroutine

  subroutine test_requests()
    HANDLE(MPI_Request) :: requests(2)
    integer, asynchronous :: sent(4), received(2)
    integer :: round

    call MPI_Recv_init(received, 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(1), error)
    call MPI_Send_init(sent(1:4:2), 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(2), error)
    do round = 1, 2
      sent = [1, 2, 3, 4] * round
      if (round == 1) then
        call MPI_Start(requests(1), error)
        call MPI_Start(requests(2), error)
      else
        call MPI_Startall(2, requests, error)
      end if
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
      call MPI_F_sync_reg(received)
      call check(all(received == [1, 3] * round), 'each start sends the present values')
    end do
    call MPI_Request_free(requests(1), error)
    call MPI_Request_free(requests(2), error)
    call check(requests(1) == MPI_REQUEST_NULL, 'MPI_Request_free')
  end subroutine

  subroutine test_statuses()
    integer :: old(MPI_STATUS_SIZE), copy(MPI_STATUS_SIZE)
    type(MPI_Status) :: new

    old = 0
    old([MPI_SOURCE, MPI_TAG, MPI_ERROR]) = [3, 4, MPI_ERR_TAG]
    call MPI_Status_f2f08(old, new, error)
    call check(all([new%MPI_SOURCE, new%MPI_TAG, new%MPI_ERROR] == [3, 4, MPI_ERR_TAG]), 'f2f08')
    call MPI_Status_f082f(new, copy, error)
    call check(all(copy == old), 'MPI_Status_f082f')
  end subroutine

#define CHECK_CALLBACKS(object, null_copy, duplicate, null_delete) \
    is_copied = .true.; error = -1; copy = 0; \
    call null_copy(object, key, state, value, copy, is_copied, error); \
    call check(error == MPI_SUCCESS .and. .not. is_copied, 'a null copy'); error = -1; \
    call duplicate(object, key, state, value, copy, is_copied, error); \
    call check(error == MPI_SUCCESS .and. is_copied .and. copy == value, 'a copy'); error = -1; \
    call null_delete(object, key, value, state, error); \
    call check(error == MPI_SUCCESS, 'a null delete')

  subroutine test_callbacks()
    HANDLE(MPI_Comm) :: comm
    HANDLE(MPI_Datatype) :: datatype
    HANDLE(MPI_Win) :: window
    integer(MPI_ADDRESS_KIND) :: state = 0, value = huge(value) - 5, copy
    integer :: key = 0
    logical :: is_copied

    comm = MPI_COMM_SELF
    datatype = MPI_INTEGER
    window = MPI_WIN_NULL
    CHECK_CALLBACKS(comm, MPI_COMM_NULL_COPY_FN, MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN)
    CHECK_CALLBACKS(datatype, MPI_TYPE_NULL_COPY_FN, MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN)
    CHECK_CALLBACKS(window, MPI_WIN_NULL_COPY_FN, MPI_WIN_DUP_FN, MPI_WIN_NULL_DELETE_FN)
  end subroutine

#ifndef USE_MPI_F08
  subroutine test_old_callbacks()
    integer :: key = 0, state = 0, value = 42, copy
    logical :: is_copied

    CHECK_CALLBACKS(MPI_COMM_SELF, MPI_NULL_COPY_FN, MPI_DUP_FN, MPI_NULL_DELETE_FN)
  end subroutine

  ! The type has these bounds, and selects these of the numbers from 0 up. It is freed.
  subroutine check_type(datatype, bounds, selected)
    integer, intent(inout) :: datatype
    integer, intent(in) :: bounds(2), selected(3)
    integer :: lb, ub, extent, items(3), i
    integer :: status(MPI_STATUS_SIZE)

    call MPI_Type_lb(datatype, lb, error)
    call MPI_Type_ub(datatype, ub, error)
    call MPI_Type_extent(datatype, extent, error)
    call check(all([lb, ub] == bounds) .and. extent == ub - lb, 'the bounds of a type')
    call MPI_Type_commit(datatype, error)
    call MPI_Sendrecv([(i, i = 0, 9)], 1, datatype, 0, 0, items, 3, MPI_INTEGER, 0, 0, &
                      MPI_COMM_SELF, status, error)
    call check(all(items == selected), 'the items of a type')
    call MPI_Type_free(datatype, error)
  end subroutine

  subroutine test_removed_types()
    integer :: numbers(5) = 0, low, high, datatype

    call MPI_Address(numbers(1), low, error)
    call MPI_Address(numbers(4), high, error)
    call check(high - low == 12, 'MPI_Address')
    call MPI_Type_hvector(3, 1, 8, MPI_INTEGER, datatype, error)
    call check_type(datatype, [0, 20], [0, 2, 4])
    call MPI_Type_hindexed(2, [1, 2], [24, 4], MPI_INTEGER, datatype, error)
    call check_type(datatype, [4, 28], [6, 1, 2])
    call MPI_Type_struct(2, [2, 1], [8, 32], [MPI_INTEGER, MPI_INTEGER], datatype, error)
    call check_type(datatype, [8, 36], [2, 3, 8])
  end subroutine

  subroutine test_removed_handlers()
    external :: note_error
    integer :: made, found, noted
    common /noted_error/ noted

    noted = MPI_SUCCESS
    call MPI_Errhandler_create(note_error, made, error)
    call MPI_Errhandler_set(MPI_COMM_SELF, made, error)
    call MPI_Errhandler_get(MPI_COMM_SELF, found, error)
    call MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_OTHER, error)
    call check(found == made .and. noted == MPI_ERR_OTHER, 'a handler of MPI-1')
    call MPI_Errhandler_free(made, error)
    call MPI_Errhandler_free(found, error)
  end subroutine
#endif
end program

subroutine note_error(comm, code)
  integer :: comm, code, noted
  common /noted_error/ noted

  noted = code
end subroutine
