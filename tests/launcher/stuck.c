/* Deadlocks, or only seems to, in the way that the argument names. */
#include <pthread.h>

#include "modes.h"
#include "support/asleep.h"

static int number;

static void receive(int source, int tag, MPI_Comm comm) {
  MPI_Recv(&number, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE); /* the receive */
}

static void send(int destination, int tag) {
  MPI_Send(&rank, 1, MPI_INT, destination, tag, WORLD); /* the send */
}

static void* receive_in_thread(void* unused) {
  receive(1 - rank, 2, WORLD);
  return unused;
}

/* Once the launcher has looked for a deadlock several times. It sleeps between two looks. */
static void* send_late(void* unused) {
  const ThreadState launcher = state_of_thread(getppid());
  while (state_of_thread(launcher.id).sleeps < launcher.sleeps + 6) {
    if (!is_mode("computes")) {
      usleep(100000); /* To be asleep outside MPI is what these modes are about. */
    }
  }
  send(1 - rank, 1);
  return unused;
}

static void with_thread(void* (*work)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  receive(1 - rank, 1, WORLD);
  pthread_join(thread, NULL);
}

static void wait_for_requests(void) {
  MPI_Request requests[3];
  char word[7];
  MPI_Ibcast(word, 7, MPI_CHAR, 1 - rank, WORLD, &requests[2]);
  MPI_Irecv(&number, 1, MPI_INT, 1 - rank, 4, WORLD, &requests[0]); /* the first request */
  MPI_Issend(&rank, 1, MPI_INT, 1 - rank, 5, WORLD, &requests[1]);  /* the second request */
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);                    /* the wait */
}

/* Rank 0 notes that it needs ranks 1 and 2. Then rank 1 comes, but rank 2 never does. */
static void hold_up_a_barrier(void) {
  for (int round = 0; round < 10; round++) {
    MPI_Barrier(WORLD); /* Opens the board. */
  }
  ThreadState first = own_thread_state();
  if (rank == 0) {
    MPI_Send(&first, sizeof first, MPI_BYTE, 1, 0, WORLD);
  } else if (rank == 1) {
    MPI_Recv(&first, sizeof first, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    wait_until_asleep(first, 2);
  }
  rank == 2 ? receive(0, 0, WORLD) : (void)MPI_Barrier(WORLD);
}

int main(int argc, char** argv) {
  static char large[1 << 22];
  mode = argv[argc - 1];
  start(strstr(mode, "thread") != NULL ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
  if (is_mode("tag") && rank < 2) {
    rank == 0 ? receive(1, 7, WORLD) : send(0, 8); /* the wrong tag */
  } else if (is_mode("communicator")) {
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_name(copy, "copy");
    rank == 0 ? receive(1, 7, copy) : send(0, 7);
  } else if (is_mode("spawned")) {
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent == MPI_COMM_NULL) {
      MPI_Comm_spawn(argv[0], argv + 1, 2, MPI_INFO_NULL, 0, WORLD, &parent, MPI_ERRCODES_IGNORE);
    } else {
      rank == 0 ? receive(1, 7, WORLD) : send(0, 8);
    }
  } else if (is_mode("ring")) {
    receive((rank + 1) % size, 0, WORLD);
  } else if (is_mode("sends")) {
    MPI_Send(large, sizeof large, MPI_CHAR, 1 - rank, 0, WORLD);
  } else if (is_mode("requests")) {
    wait_for_requests();
  } else if (is_mode("collectives")) {
    rank == 0 ? MPI_Bcast(&number, 1, MPI_INT, 0, WORLD) : MPI_Barrier(WORLD);
  } else if (is_mode("missing") && rank > 0) {
    MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_SUM, WORLD); /* the sum */
  } else if (is_mode("latecomer")) {
    hold_up_a_barrier();
  } else if (is_mode("threads")) {
    with_thread(receive_in_thread);
  } else if (is_mode("late-thread")) {
    with_thread(send_late);
  } else if (is_mode("computes") || is_mode("sleeps")) {
    rank == 0 ? receive(1, 1, WORLD) : (void)send_late(NULL);
  }
  MPI_Finalize(); /* the end */
  return 0;
}
