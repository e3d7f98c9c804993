/* Makes calls whose record is known, in the way that the first argument names. */
#include <pthread.h>

#include "launcher/modes.h"

static int numbers[1 << 16];
static double started;

/* Each rank sends 100 ints more than the one before it. Rank 2 is late for the allreduce. */
static void ring_and_sum(MPI_Comm comm) {
  static int received[1 << 16];
  const int left = (rank + size - 1) % size;
  MPI_Request request;
  MPI_Irecv(received, 1 << 16, MPI_INT, left, 5, comm, &request);
  MPI_Send(numbers, 100 * (rank + 1), MPI_INT, (rank + 1) % size, 5, comm); /* the send */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank == 2) {
    usleep(300000 + 2e6 * (MPI_Wtime() - started)); /* Later than any rank that started late. */
  }
  MPI_Allreduce(MPI_IN_PLACE, numbers, 10, MPI_INT, MPI_SUM, comm); /* the sum */
}

static void* bounce(void* rounds) {
  for (long round = 0; round < (long)rounds; round++) {
    MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, rank ^ 1, 0, rank ^ 1, 0, WORLD, MPI_STATUS_IGNORE);
  }
  return NULL;
}

int main(int argc, char** argv) {
  const char* argument = argv[argc - 1];
  mode = argv[1];
  start(is_mode("threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
  started = MPI_Wtime();
  if (is_mode("ring")) {
    MPI_Comm named;
    MPI_Comm_dup(WORLD, &named);
    MPI_Comm_set_name(named, argument);
    ring_and_sum(named);
    MPI_Comm_free(&named);
  } else if (is_mode("bounce")) {
    bounce((void*)atol(argument));
  } else if (is_mode("threads")) {
    pthread_t thread;
    pthread_create(&thread, NULL, bounce, (void*)50);
    bounce((void*)50);
    pthread_join(thread, NULL);
  }
  MPI_Finalize();
  return 0;
}
