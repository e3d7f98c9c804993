! The program's own procedures: operations, attribute callbacks, error handlers and requests.
module procedures
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
  use checks
  use mpi_f08
  implicit none
  integer(MPI_ADDRESS_KIND), parameter :: state = 2_MPI_ADDRESS_KIND**40
  integer(MPI_ADDRESS_KIND) :: deleted = 0
  integer :: last_code = 0
  logical :: is_cancelled = .false., is_freed = .false.

contains

  ! Not commutative: the digits come out in rank order.
  subroutine append_digit(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: lower(:), higher(:)

    call check(datatype == MPI_INTEGER, 'the datatype that an operation gets')
    call c_f_pointer(invec, lower, [len])
    call c_f_pointer(inoutvec, higher, [len])
    higher = 10 * lower + higher
  end subroutine

  subroutine copy_if_odd(comm, keyval, extra_state, value, copy, flag, ierror)
    type(MPI_Comm) :: comm
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: extra_state, value, copy
    logical :: flag

    call check(comm == MPI_COMM_WORLD, 'the communicator that a copy callback gets')
    flag = btest(value, 0)
    copy = value + extra_state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_deletion(comm, keyval, value, extra_state, ierror)
    type(MPI_Comm) :: comm
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: value, extra_state

    deleted = value
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_error(comm, code)
    type(MPI_Comm) :: comm
    integer :: code

    if (comm == MPI_COMM_SELF) last_code = code
  end subroutine

  subroutine query(extra_state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    type(MPI_Status) :: status
    integer :: ierror

    status%MPI_TAG = int(extra_state - state)
    call MPI_Status_set_cancelled(status, is_cancelled)
    call MPI_Status_set_elements(status, MPI_INTEGER, 3, ierror)
  end subroutine

  subroutine count_down(extra_state, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror

    extra_state = extra_state - 1
    ierror = MPI_SUCCESS
  end subroutine

  subroutine release(extra_state, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror

    is_freed = .true.
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel(extra_state, complete, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    logical :: complete
    integer :: ierror

    is_cancelled = .not. complete
    ierror = MPI_SUCCESS
  end subroutine
end module

program callbacks
  use procedures
  implicit none

  call start_test()
  call test_operation()
  call test_attributes()
  call test_error_handler()
  call test_generalized_request()
  call end_test()

contains

  subroutine test_operation()
    type(MPI_Op) :: op
    integer :: digits(2), i

    ! Far more than there are trampolines: a procedure keeps the one that it has.
    do i = 1, 500
      call MPI_Op_create(append_digit, .false., op)
      if (i < 500) call MPI_Op_free(op)
    end do
    digits = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, digits, 2, MPI_INTEGER, op, MPI_COMM_WORLD)
    call check(all(digits == sum([(i * 10**(ranks - i), i = 1, ranks)])), 'a user operation')
    call MPI_Op_free(op)
    call check(op == MPI_OP_NULL, 'a freed handle')
  end subroutine

  subroutine test_attributes()
    integer :: odd, even, plain
    integer(MPI_ADDRESS_KIND) :: value
    type(MPI_Comm) :: copy
    logical :: is_set

    call MPI_Comm_create_keyval(copy_if_odd, note_deletion, odd, state)
    call MPI_Comm_create_keyval(copy_if_odd, MPI_COMM_NULL_DELETE_FN, even, state)
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, plain, state)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, odd, 7_MPI_ADDRESS_KIND)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, even, 8_MPI_ADDRESS_KIND)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, plain, -state)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy)
    call MPI_Comm_get_attr(copy, odd, value, is_set)
    call check(is_set .and. value == state + 7, 'a copied attribute')
    call MPI_Comm_get_attr(copy, even, value, is_set)
    call check(.not. is_set, 'an attribute that is not copied')
    call MPI_Comm_get_attr(copy, plain, value, is_set)
    call check(is_set .and. value == -state, 'MPI_COMM_DUP_FN')
    call MPI_Comm_free(copy)
    call check(deleted == state + 7, 'the delete callback')
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, is_set)
    call check(is_set .and. value >= 32767 .and. value <= huge(0), 'a predefined attribute')
  end subroutine

  subroutine test_error_handler()
    type(MPI_Errhandler) :: handler
    integer :: code, class

    call MPI_Comm_create_errhandler(note_error, handler)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler)
    call MPI_Errhandler_free(handler)
    call MPI_Send(class, 1, MPI_INTEGER, 1, 0, MPI_COMM_SELF, code)
    call MPI_Error_class(code, class)
    call check(class == MPI_ERR_RANK .and. last_code == code, 'an error handler')
  end subroutine

  subroutine test_generalized_request()
    type(MPI_Request) :: request
    type(MPI_Status) :: status
    integer(MPI_ADDRESS_KIND), volatile :: pending
    integer :: count
    logical :: flag

    call MPI_Grequest_start(query, release, cancel, state + 5, request)
    call MPI_Cancel(request)
    call MPI_Grequest_complete(request)
    call MPI_Wait(request, status)
    call MPI_Get_count(status, MPI_INTEGER, count)
    call MPI_Test_cancelled(status, flag)
    call check(status%MPI_TAG == 5 .and. count == 3 .and. flag .and. is_freed, 'its callbacks')

    pending = 2
    call MPI_Grequest_start(query, count_down, cancel, pending, request)
    call MPI_Grequest_complete(request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(pending == 1, 'a callback that changes its extra state')
  end subroutine
end program
