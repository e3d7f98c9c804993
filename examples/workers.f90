! Counts primes. Large numbers take longer to test, so equal shares would leave most ranks idle.
! Instead rank 0 hands out small tasks, each to whichever worker asks next.
program workers
  use mpi_f08
  implicit none
  integer, parameter :: tasks = 20, numbers_a_task = 10000
  integer, parameter :: work_tag = 1, stop_tag = 2, result_tag = 3
  integer :: rank, ranks

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (ranks < 2) error stop 'a manager needs at least one worker'
  if (rank == 0) then
    call manage(ranks - 1)
  else
    call work()
  end if
  call MPI_Finalize()

contains

  integer function count_primes(task)
    integer, intent(in) :: task
    integer :: number, divisor

    count_primes = 0
    do number = max(task * numbers_a_task, 2), (task + 1) * numbers_a_task - 1
      divisor = 2
      do while (divisor**2 <= number .and. mod(number, divisor) /= 0)
        divisor = divisor + 1
      end do
      if (divisor**2 > number) count_primes = count_primes + 1
    end do
  end function

  subroutine manage(helpers)
    integer, intent(in) :: helpers
    integer :: task, primes, total
    type(MPI_Status) :: status

    total = 0
    do task = 0, tasks + helpers - 1
      call MPI_Recv(primes, 1, MPI_INTEGER, MPI_ANY_SOURCE, result_tag, MPI_COMM_WORLD, status)
      call MPI_Send(task, 1, MPI_INTEGER, status%MPI_SOURCE, &
                    merge(work_tag, stop_tag, task < tasks), MPI_COMM_WORLD)
      total = total + primes
    end do
    print '(i0, a, i0)', total, ' primes below ', tasks * numbers_a_task
  end subroutine

  ! Each result also asks for the next task. The first is empty.
  subroutine work()
    integer :: task, primes
    type(MPI_Status) :: status

    primes = 0
    do
      call MPI_Send(primes, 1, MPI_INTEGER, 0, result_tag, MPI_COMM_WORLD)
      call MPI_Recv(task, 1, MPI_INTEGER, 0, MPI_ANY_TAG, MPI_COMM_WORLD, status)
      if (status%MPI_TAG == stop_tag) return
      primes = count_primes(task)
    end do
  end subroutine
end program
