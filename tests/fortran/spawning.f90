! Spawns itself, with arguments in blank-padded lists. The children report what they got.
program spawning
  use checks
  use mpi_f08
  implicit none
  character(512) :: commands(2)
  character(12) :: table(2, 3)
  type(MPI_Comm) :: parent, children
  integer :: codes(3)

  call start_test()
  call MPI_Comm_get_parent(parent)
  if (parent /= MPI_COMM_NULL) then
    call report_arguments()
  else
    call get_command_argument(0, commands(1))
    commands(2) = commands(1)
    table(1, :) = [character(12) :: ' two words', 'b', '']
    table(2, :) = [character(12) :: 'c', '', 'unread']
    codes = -1
    call MPI_Comm_spawn_multiple(2, commands, table, [1, 2], [MPI_INFO_NULL, MPI_INFO_NULL], 0, &
                                 MPI_COMM_WORLD, children, codes)
    call check(all(codes == MPI_SUCCESS), 'a code for each child')
    call expect([character(20) :: 'two words;b;', 'c;', 'c;'])
    call MPI_Comm_spawn(commands(1), table(2, :), 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, &
                        MPI_ERRCODES_IGNORE)
    call expect([character(20) :: 'c;'])
    call MPI_Comm_spawn(commands(1), MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, &
                        MPI_ERRCODES_IGNORE)
    call expect([character(20) :: ''])
  end if
  call end_test()

contains

  subroutine report_arguments()
    character(20) :: line, word
    integer :: i

    line = ''
    do i = 1, command_argument_count()
      call get_command_argument(i, word)
      line = trim(line) // trim(word) // ';'
    end do
    call MPI_Allgather(line, len(line), MPI_CHARACTER, word, 0, MPI_CHARACTER, parent)
    call MPI_Comm_disconnect(parent)
  end subroutine

  subroutine expect(lines)
    character(*), intent(in) :: lines(:)
    character(len(lines)) :: found(size(lines))

    call MPI_Allgather(codes, 0, MPI_CHARACTER, found, len(found), MPI_CHARACTER, children)
    call check(all(found == lines), 'the arguments of the children')
    call MPI_Comm_disconnect(children)
  end subroutine
end program
