/* Prints how the race that the argument names turned out. Each mode is a correct program unless
 * its comment says otherwise. */
#include <pthread.h>

#include "launcher/modes.h"

enum { most_ranks = 16 };

static void send(int destination, int tag) {
  MPI_Send(&rank, 1, MPI_INT, destination, tag, WORLD);
}

static int receive(int source, int tag) {
  int sender;
  MPI_Recv(&sender, 1, MPI_INT, source, tag, WORLD, MPI_STATUS_IGNORE);
  return sender;
}

static int probe_then_receive(void) {
  MPI_Status status;
  MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, &status);
  return receive(status.MPI_SOURCE, 0);
}

/* Rank 0 prints the order in which it heard from the others. */
static void collect(void) {
  MPI_Request requests[most_ranks] = {MPI_REQUEST_NULL};
  int senders[most_ranks];
  for (int sender = 1; is_mode("waitany") && sender < size; sender++) {
    MPI_Irecv(&senders[sender], 1, MPI_INT, sender, 0, WORLD, &requests[sender]);
  }
  printf("order:");
  for (int left = size - 1; left > 0; left--) {
    int sender;
    if (is_mode("waitany")) {
      MPI_Waitany(size, requests, &sender, MPI_STATUS_IGNORE);
    } else {
      sender = is_mode("probe") ? probe_then_receive() : receive(MPI_ANY_SOURCE, 0);
    }
    printf(" %d", sender);
  }
  printf("\n");
}

enum { by_test, by_testany, by_iprobe, kinds_of_poll };

static void poll_for(int source, int kind) {
  int token, index, is_done = 0, polls = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (kind != by_iprobe) {
    MPI_Irecv(&token, 1, MPI_INT, source, 0, WORLD, &request);
  }
  for (; !is_done; polls++) {
    if (kind == by_test) {
      MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    } else if (kind == by_testany) {
      MPI_Testany(1, &request, &index, &is_done, MPI_STATUS_IGNORE);
    } else {
      MPI_Iprobe(source, 0, WORLD, &is_done, MPI_STATUS_IGNORE);
    }
  }
  if (kind == by_iprobe) {
    receive(source, 0);
  }
  printf("rank %d polled %d times\n", rank, polls);
}

/* A token goes round once for each kind of polling loop. */
static void poll_in_a_ring(void) {
  for (int kind = 0; kind < kinds_of_poll; kind++) {
    rank == 0 ? send(1, 0) : poll_for(rank - 1, kind);
    rank == 0 ? poll_for(size - 1, kind) : send((rank + 1) % size, 0);
  }
}

/* Each rank draws a ticket from rank 0's window, and polls until all have one. */
static void draw_tickets(void) {
  int *counter, ticket, drawn = 0;
  MPI_Win window;
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &counter, &window);
  *counter = 0;
  MPI_Barrier(WORLD);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Fetch_and_op(&(int){1}, &ticket, MPI_INT, 0, 0, MPI_SUM, window);
  MPI_Win_unlock(0, window);
  while (drawn < size) {
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Fetch_and_op(NULL, &drawn, MPI_INT, 0, 0, MPI_NO_OP, window);
    MPI_Win_unlock(0, window);
  }
  printf("rank %d has ticket %d\n", rank, ticket);
  MPI_Win_free(&window);
}

/* Messages of one sender keep their order, whatever their size and whoever comes between. */
static void stream(void) {
  enum { messages = 12, longest = 1 << 16 };
  static int data[longest];
  int next[most_ranks] = {0};
  MPI_Status status;
  for (data[0] = 0; rank > 0 && data[0] < messages; data[0]++) {
    MPI_Send(data, data[0] % 3 == 0 ? longest : 1, MPI_INT, 0, data[0] % 2, WORLD);
  }
  for (int left = rank == 0 ? messages * (size - 1) : 0; left > 0; left--) {
    MPI_Recv(data, longest, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    printf("%d%s", status.MPI_SOURCE, left > 1 ? "" : "\n");
    if (data[0] != next[status.MPI_SOURCE]++) {
      MPI_Abort(WORLD, 9);
    }
  }
}

static void* bounce(void* tag) {
  const int own_tag = (int)(long)tag;
  for (int round = 0; round < 20; round++) {
    MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, rank ^ 1, own_tag, rank ^ 1, own_tag, WORLD,
                         MPI_STATUS_IGNORE);
  }
  return NULL;
}

static void spawn_and_race(char** command) {
  MPI_Comm others;
  MPI_Comm_get_parent(&others);
  if (others != MPI_COMM_NULL) {
    printf("child %d is here\n", rank);
    MPI_Send(&rank, 1, MPI_INT, 0, 0, others);
  } else {
    MPI_Comm_spawn(command[0], command + 1, 3, MPI_INFO_NULL, 0, WORLD, &others,
                   MPI_ERRCODES_IGNORE);
    for (int left = rank == 0 ? 3 : 0, child; left > 0; left--) {
      MPI_Recv(&child, 1, MPI_INT, MPI_ANY_SOURCE, 0, others, MPI_STATUS_IGNORE);
      printf("heard from child %d\n", child);
    }
  }
  MPI_Comm_disconnect(&others);
}

int main(int argc, char** argv) {
  mode = argv[argc - 1];
  printf("before MPI_Init in rank %s\n", getenv("PMI_RANK"));
  start(is_mode("threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
  fprintf(stderr, "rank %d is here\n", rank);
  if (is_mode("wildcard") || is_mode("probe") || is_mode("waitany")) {
    rank == 0 ? collect() : send(0, 0);
  } else if (is_mode("polls")) {
    poll_in_a_ring();
  } else if (is_mode("tickets")) {
    draw_tickets();
  } else if (is_mode("stream")) {
    stream();
  } else if (is_mode("spawn")) {
    spawn_and_race(argv);
  } else if (is_mode("threads")) {
    pthread_t thread;
    pthread_create(&thread, NULL, bounce, (void*)1);
    bounce((void*)2);
    pthread_join(thread, NULL);
  } else if (is_mode("sum")) {
    MPI_Allreduce(MPI_IN_PLACE, &(int){1}, 1, MPI_INT, MPI_SUM, WORLD);
  } else if (is_mode("buffered")) { /* Wrong: both send first. */
    send(1 - rank, 0);
    receive(1 - rank, 0);
  } else if (is_mode("abort")) { /* Wrong: whoever is first ends the job. */
    MPI_Abort(WORLD, 10 + rank);
  }
  MPI_Finalize();
  printf("after MPI_Finalize in rank %d\n", rank);
  return is_mode("fail") ? 10 + rank : 0;
}
