! Files from Fortran: padded names, offsets, sections, and the callbacks that files have.
module file_procedures
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
  use checks
  use mpi_f08
  implicit none
  integer :: file_error = 0

contains

  ! The representation keeps an integer in one byte, with the extra state added.
  subroutine one_byte(datatype, extent, extra_state, ierror)
    type(MPI_Datatype) :: datatype
    integer(MPI_ADDRESS_KIND) :: extent, extra_state
    integer :: ierror

    extent = 1
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
  end subroutine

  subroutine to_letters(userbuf, datatype, count, filebuf, position, extra_state, ierror)
    type(c_ptr), value :: userbuf, filebuf
    type(MPI_Datatype) :: datatype
    integer :: count, ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer, pointer :: numbers(:)
    character, pointer :: letters(:)

    call c_f_pointer(userbuf, numbers, [position + count])
    call c_f_pointer(filebuf, letters, [count])
    letters = achar(numbers(position + 1:) + extra_state)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_file_error(file, code)
    type(MPI_File) :: file
    integer :: code

    call MPI_Error_class(code, file_error)
  end subroutine
end module

program files
  use file_procedures
  implicit none
  integer, parameter :: mode = MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE
  character(80) :: path
  type(MPI_File) :: file
  integer :: owner, i

  call start_test()
  owner = getpid()
  call MPI_Bcast(owner, 1, MPI_INTEGER, 0, MPI_COMM_WORLD)
  write (path, '(a, i0)') 'minimpi-test-', owner
  call MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, file)
  call test_rows()
  call test_representation()
  call test_error_handler()
  call MPI_File_close(file)
  call check(file == MPI_FILE_NULL, 'a closed file')
  call end_test()

contains

  ! Each rank writes one row of a matrix, from a row of its own array.
  subroutine test_rows()
    integer(MPI_OFFSET_KIND), parameter :: start = 2_MPI_OFFSET_KIND**32
    integer, asynchronous :: own(3, 5)
    integer :: whole(ranks, 5), unit, count
    type(MPI_Datatype) :: row
    type(MPI_Request) :: request
    type(MPI_Status) :: status

    call MPI_Type_create_subarray(2, [ranks, 5], [1, 5], [rank, 0], MPI_ORDER_FORTRAN, &
                                  MPI_INTEGER, row)
    call MPI_Type_commit(row)
    call MPI_File_set_view(file, start, MPI_INTEGER, row, 'native  ', MPI_INFO_NULL)
    call MPI_Type_free(row)
    own = -1
    own(2, :) = [(rank + ranks * i, i = 0, 4)]
    call MPI_File_iwrite_all(file, own(2, :), 5, MPI_INTEGER, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)

    open (newunit=unit, file=path, access='stream', action='read')
    read (unit, pos=start + 1) whole
    close (unit)
    call check(all(pack(whole, .true.) == [(i, i = 0, size(whole) - 1)]), 'the matrix in the file')

    call MPI_File_read_at_all_begin(file, 2_MPI_OFFSET_KIND, own(3, :), 5, MPI_INTEGER)
    call MPI_File_read_at_all_end(file, own(3, :), status)
    call MPI_Get_count(status, MPI_INTEGER, count)
    call check(count == 3 .and. all(own(3, :) == [own(2, 3:), -1, -1]), 'a short, split read')
    call check(all(own(1, :) == -1), 'the rest of the array')
  end subroutine

  subroutine test_representation()
    character(MPI_MAX_DATAREP_STRING) :: name
    character(ranks) :: letters
    integer(MPI_OFFSET_KIND) :: start
    type(MPI_Datatype) :: etype, filetype

    call MPI_Register_datarep('letters', MPI_CONVERSION_FN_NULL, to_letters, one_byte, &
                              int(iachar('a'), MPI_ADDRESS_KIND))
    call MPI_File_set_view(file, 0_MPI_OFFSET_KIND, MPI_INTEGER, MPI_INTEGER, 'letters', &
                           MPI_INFO_NULL)
    call MPI_File_get_view(file, start, etype, filetype, name)
    call check(name == 'letters' .and. etype == MPI_INTEGER, 'the view')
    call MPI_File_write_ordered(file, rank, 1, MPI_INTEGER, MPI_STATUS_IGNORE)
    call MPI_File_set_view(file, start, MPI_BYTE, MPI_BYTE, 'native', MPI_INFO_NULL)
    call MPI_File_read(file, letters, ranks, MPI_CHARACTER, MPI_STATUS_IGNORE)
    call check(index('abcdefgh', letters) == 1, 'a representation written in Fortran')
  end subroutine

  subroutine test_error_handler()
    type(MPI_Errhandler) :: handler

    call MPI_File_create_errhandler(note_file_error, handler)
    call MPI_File_set_errhandler(file, handler)
    call MPI_Errhandler_free(handler)
    call MPI_File_seek(file, -1_MPI_OFFSET_KIND, MPI_SEEK_SET)
    call check(file_error == MPI_ERR_ARG, 'an error handler for files')
  end subroutine
end program
