/* Programs that fail in only some of their outcomes: planted MODE [mended]. Each exits with 7 then. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size, is_mended;

static void send(int to, int tag) { MPI_Send(&rank, 1, MPI_INT, to, tag, WORLD); }

static int receive(int from, int tag) {
  int value = -1;
  MPI_Recv(&value, 1, MPI_INT, from, tag, WORLD, MPI_STATUS_IGNORE); /* the receive */
  return value;
}

/* Rank 2 expects rank 0 first. Rank 1 sends only after a wildcard of its own, and a send that must
 * have been buffered. */
static int late_sender(void) {
  if (rank == 0) {
    send(1, 1);
    send(2, 0);
  } else if (rank == 1) {
    receive(MPI_ANY_SOURCE, 1);
    send(2, 1);
    MPI_Send(&rank, 1, MPI_INT, 2, 0, WORLD); /* the late send */
  } else {
    const int first = receive(is_mended ? 0 : MPI_ANY_SOURCE, 0);
    receive(1, 1);
    receive(MPI_ANY_SOURCE, 0);
    return first == 0;
  }
  return 1;
}

static int probe(void) {
  MPI_Status status;
  if (rank > 0) {
    send(0, 0);
    return 1;
  }
  MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, &status);
  const int sender = receive(is_mended ? status.MPI_SOURCE : 1, 0);
  receive(3 - sender, 0);
  return sender == status.MPI_SOURCE;
}

static int any_or_some(int is_some) {
  MPI_Request requests[2];
  int values[2], indices[2] = {0, 0}, count = 2;
  if (rank > 0) {
    send(0, 0);
    return 1;
  }
  MPI_Irecv(&values[0], 1, MPI_INT, 1, 0, WORLD, &requests[0]);
  MPI_Irecv(&values[1], 1, MPI_INT, 2, 0, WORLD, &requests[1]);
  is_some ? MPI_Waitsome(2, requests, &count, indices, MPI_STATUSES_IGNORE)
          : MPI_Waitany(2, requests, indices, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  return is_mended || (is_some ? count == 2 : indices[0] == 0);
}

static int any(void) { return any_or_some(0); }
static int some(void) { return any_or_some(1); }

/* The message has left before the barrier, but the sixth probe need not see it yet. */
static int polls(void) {
  int flag = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 1) {
    MPI_Isend(&rank, 1, MPI_INT, 0, 0, WORLD, &request);
  }
  MPI_Barrier(WORLD);
  for (int tries = 0; rank == 0 && !flag && (tries < 6 || is_mended); ++tries) {
    MPI_Iprobe(1, 0, WORLD, &flag, MPI_STATUS_IGNORE);
  }
  if (rank == 0) {
    receive(1, 0);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return rank != 0 || flag;
}

static int buffering(void) {
  if (rank < 2) {
    rank == 0 || !is_mended ? (send(1 - rank, 0), receive(1 - rank, 0)) : (receive(0, 0), send(0, 0), 0);
  }
  return 1;
}

/* Neither of the two is the root, and still the broadcast may keep rank 1 for rank 2. */
static int synchronising(void) {
  int value = 0;
  if (rank == 2 && !is_mended) {
    receive(1, 0);
  }
  MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
  rank == 1 ? send(2, 0) : (void)(rank == 2 && is_mended && receive(1, 0));
  return 1;
}

static MPI_Win counter_window(int** counter) {
  MPI_Win window;
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, counter, &window);
  **counter = 0;
  MPI_Barrier(WORLD);
  return window;
}

/* Reads under one lock and writes under the next, so that an increment can be lost. */
static int locks(void) {
  int *counter, value = 0;
  MPI_Win window = counter_window(&counter);
  if (rank > 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Get(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    is_mended ? MPI_Win_flush(0, window) : (MPI_Win_unlock(0, window), MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window));
    ++value;
    MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_unlock(0, window);
  }
  MPI_Barrier(WORLD);
  value = *counter;
  MPI_Win_free(&window);
  return rank > 0 || value == size - 1;
}

static int atomics(void) {
  int *counter, ticket = -1;
  MPI_Win window = counter_window(&counter);
  MPI_Win_fence(0, window);
  MPI_Fetch_and_op(&(int){1}, &ticket, MPI_INT, 0, 0, MPI_SUM, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  return is_mended ? ticket < size : rank != 2 || ticket != 0;
}

static int shared_pointer(void) {
  MPI_File file;
  int first = -1;
  MPI_File_open(WORLD, "log", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  (is_mended ? MPI_File_write_ordered : MPI_File_write_shared)(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  MPI_File_read_at(file, 0, &first, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  return first != 2;
}

static int late_receive(void) {
  int value = -1;
  MPI_Request request;
  MPI_Irecv(&value, 1, MPI_INT, (rank + 1) % size, 0, WORLD, &request); /* the late receive */
  send((rank + size - 1) % size, 0);
  MPI_Barrier(WORLD);
  const int early = value;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return rank != 1 || (is_mended ? value : early) == 2;
}

static int late_broadcast(void) {
  int value = rank == 0 ? 2 : -1;
  MPI_Request request;
  MPI_Ibcast(&value, 1, MPI_INT, 0, WORLD, &request);
  MPI_Barrier(WORLD);
  const int early = value;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return rank != 1 || (is_mended ? value : early) == 2;
}

static int late_access(int is_put) {
  int *counter, value = is_put ? 5 : -1;
  MPI_Win window = counter_window(&counter);
  MPI_Win_lock_all(0, window);
  if (rank == 1) {
    is_put ? MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window) : MPI_Get(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    if (is_mended) {
      MPI_Win_flush(0, window);
    }
  }
  MPI_Barrier(WORLD);
  const int is_right = is_put ? rank != 0 || *counter == 5 : rank != 1 || value == 0;
  MPI_Barrier(WORLD);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  return is_right;
}

static int late_put(void) { return late_access(1); }
static int late_get(void) { return late_access(0); }

/* ---- Right in every outcome ---- */

static int halo(void) {
  for (int step = 0; step < 1000; ++step) {
    int in[2], sum = 1;
    MPI_Request requests[4];
    for (int side = 0; side < 2; ++side) {
      const int neighbour = (rank + (side ? 1 : size - 1)) % size;
      MPI_Irecv(&in[side], 1, MPI_INT, neighbour, side, WORLD, &requests[side]);
      MPI_Isend(&rank, 1, MPI_INT, neighbour, 1 - side, WORLD, &requests[2 + side]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
  }
  return 1;
}

/* In groups of this many ranks, all send to the first. */
static int gather_in(int group) {
  for (int left = rank % group == 0 ? group - 1 : 0; left > 0; --left) {
    receive(MPI_ANY_SOURCE, 0);
  }
  if (rank % group != 0) {
    send(rank - rank % group, 0);
  }
  return 1;
}

static int senders(void) { return gather_in(size); }
static int groups(void) { return gather_in(size / 2); }

static int flood(void) {
  static MPI_Request requests[20000];
  for (int index = 0; index < 20000; ++index) {
    rank == 0 ? (void)receive(MPI_ANY_SOURCE, 0) : (void)MPI_Isend(&rank, 1, MPI_INT, 0, 0, WORLD, &requests[index]);
  }
  return rank == 0 || MPI_Waitall(20000, requests, MPI_STATUSES_IGNORE) == MPI_SUCCESS;
}

static int changeable(void) {
  int value = getpid();
  MPI_Sendrecv_replace(&value, 1, MPI_INT, rank, is_mended ? 0 : value, rank, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
  return 1;
}

static int leaks(void) {
  MPI_Comm copy;
  MPI_Comm_dup(WORLD, &copy);
  return senders();
}

int main(int argc, char** argv) {
#define MODE(name) {#name, name}
  static const struct {
    const char* name;
    int (*run)(void);
  } all[] = {MODE(late_sender), MODE(probe),    MODE(any),           MODE(some),   MODE(polls),
             MODE(buffering),   MODE(locks),    MODE(synchronising), MODE(atomics), MODE(shared_pointer),
             MODE(late_put),    MODE(late_get), MODE(late_receive),  MODE(halo),   MODE(senders),
             MODE(groups),      MODE(flood),    MODE(changeable),    MODE(leaks),  MODE(late_broadcast)};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  is_mended = argc > 2;
  size_t chosen = 0;
  while (strcmp(all[chosen].name, argv[1]) != 0) {
    ++chosen;
  }
  const int is_right = all[chosen].run();
  MPI_Finalize();
  return is_right ? 0 : 7;
}
