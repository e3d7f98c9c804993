/* Counts primes. Large numbers take longer to test, so equal shares would leave most ranks idle.
 * Instead rank 0 hands out small tasks, each to whichever worker asks next. */
#include <mpi.h>
#include <stdio.h>

enum { TASKS = 20, NUMBERS_A_TASK = 10000, WORK = 1, STOP = 2, RESULT = 3 };

static int count_primes(int task) {
  int primes = 0;
  for (int number = task * NUMBERS_A_TASK; number < (task + 1) * NUMBERS_A_TASK; number++) {
    int divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) {
      divisor++;
    }
    primes += number >= 2 && divisor * divisor > number;
  }
  return primes;
}

static void manage(int workers) {
  int total = 0;
  for (int task = 0; task < TASKS + workers; task++) {
    int primes;
    MPI_Status status;
    MPI_Recv(&primes, 1, MPI_INT, MPI_ANY_SOURCE, RESULT, MPI_COMM_WORLD, &status);
    MPI_Send(&task, 1, MPI_INT, status.MPI_SOURCE, task < TASKS ? WORK : STOP, MPI_COMM_WORLD);
    total += primes;
  }
  printf("%d primes below %d\n", total, TASKS * NUMBERS_A_TASK);
}

/* Each result also asks for the next task. The first is empty. */
static void work(void) {
  for (int task, primes = 0;; primes = count_primes(task)) {
    MPI_Status status;
    MPI_Send(&primes, 1, MPI_INT, 0, RESULT, MPI_COMM_WORLD);
    MPI_Recv(&task, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    if (status.MPI_TAG == STOP) {
      return;
    }
  }
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < 2) {
    fprintf(stderr, "a manager needs at least one worker\n");
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  if (rank == 0) {
    manage(size - 1);
  } else {
    work();
  }
  MPI_Finalize();
  return 0;
}
