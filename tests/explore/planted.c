/* Programs that fail in only some of their outcomes: planted MODE [mended]. Each exits with 7 then. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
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

/* An increment can be lost if the lock is shared, or is let go between reading and writing. */
static int count_under_lock(int lock_type, int lets_go) {
  int *counter, value = 0;
  MPI_Win window = counter_window(&counter);
  if (rank > 0) {
    MPI_Win_lock(lock_type, 0, 0, window);
    MPI_Get(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    lets_go ? (MPI_Win_unlock(0, window), MPI_Win_lock(lock_type, 0, 0, window)) : MPI_Win_flush(0, window);
    ++value;
    MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_unlock(0, window);
  }
  MPI_Barrier(WORLD);
  value = *counter;
  MPI_Win_free(&window);
  return rank > 0 || value == size - 1;
}

static int locks(void) {
  return count_under_lock(MPI_LOCK_EXCLUSIVE, !is_mended);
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

static int late_persistent(void) {
  int one = 1, sum = -1, early = -1;
  MPI_Request request;
  MPI_Allreduce_init(&one, &sum, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  for (int round = 0; round < 3; ++round) {
    MPI_Barrier(WORLD);
  }
  early = sum;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  return rank != 1 || (is_mended ? sum : early) == size;
}

static int late_partition(void) {
  int value = rank == 0 ? 2 : -1, early = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank < 2) {
    rank == 0 ? MPI_Psend_init(&value, 1, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request)
              : MPI_Precv_init(&value, 1, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
  }
  if (rank == 0) {
    MPI_Pready(0, request);
  }
  MPI_Barrier(WORLD);
  MPI_Barrier(WORLD);
  early = value;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank < 2) {
    MPI_Request_free(&request);
  }
  return rank != 1 || (is_mended ? value : early) == 2;
}

/* Rank 1 uses the buffer of a call again before its wait. */
static int reused(int is_collective) {
  int value = rank;
  MPI_Request request;
  is_collective ? MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD, &request)
                : MPI_Isend(&value, 1, MPI_INT, (rank + 1) % size, 0, WORLD, &request);
  is_collective ? MPI_Barrier(WORLD) : receive((rank + size - 1) % size, 0);
  if (rank == 1 && !is_mended) {
    value = 3;
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return 1;
}

static int reused_send(void) { return reused(0); }
static int reused_operand(void) { return reused(1); }

static int reused_result(void) {
  int value = rank;
  MPI_Request request;
  MPI_Ibcast(&value, 1, MPI_INT, 0, WORLD, &request);
  MPI_Barrier(WORLD);
  if (rank == 1 && !is_mended) {
    value = 3;
  }
  return MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS;
}

static int same_handle(void) {
  static int value;
  MPI_Request request;
  MPI_Send_init(&value, 1, MPI_INT, 0, 0, WORLD, &request);
  const MPI_Request first = request;
  do {
    MPI_Request_free(&request);
    MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
  } while (request != first);
  MPI_Start(&request);
  value = 1;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return MPI_Request_free(&request) == MPI_SUCCESS;
}

enum access { put, get, accumulate, fetch, request_get, changed_put };

/* Rank 1 makes the access. Its effect is looked at, or its origin is changed, before its flush. */
static int late_access(enum access access) {
  const int reads = access == get || access == request_get;
  int *counter, value = reads ? -1 : 5, old;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Win window = counter_window(&counter);
  MPI_Win_lock_all(0, window);
  if (rank == 1) {
    access == get           ? MPI_Get(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window)
    : access == request_get ? MPI_Rget(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window, &request)
    : access == accumulate  ? MPI_Accumulate(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window)
    : access == fetch       ? MPI_Fetch_and_op(&value, &old, MPI_INT, 0, 0, MPI_SUM, window)
                            : MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    if (is_mended) {
      access == request_get   ? MPI_Wait(&request, MPI_STATUS_IGNORE)
      : access == changed_put ? MPI_Win_flush_local(0, window)
                              : MPI_Win_flush(0, window);
    }
    if (access == changed_put) {
      value = 6;
      MPI_Win_flush(0, window);
    }
  }
  MPI_Barrier(WORLD);
  const int is_right = reads ? rank != 1 || value == 0 : rank != 0 || *counter == 5;
  MPI_Barrier(WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  return is_right;
}

static int late_put(void) { return late_access(put); }
static int late_get(void) { return late_access(get); }
static int late_accumulate(void) { return late_access(accumulate); }
static int late_fetch(void) { return late_access(fetch); }
static int late_request_get(void) { return late_access(request_get); }
static int reused_put(void) { return late_access(changed_put); }

/* Two puts to one place, of two ranks or of one. The later call is expected to win. */
static int two_puts(int second) {
  static const int values[] = {1, 2};
  int* counter;
  MPI_Win window = counter_window(&counter);
  for (int index = 0; index < 2; ++index) {
    if (index == 0 || is_mended) {
      MPI_Win_fence(0, window);
    }
    if (rank == (index == 0 ? 1 : second)) {
      MPI_Put(&values[index], 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    }
  }
  MPI_Win_fence(0, window);
  const int value = *counter;
  MPI_Win_free(&window);
  return rank != 0 || value == 2;
}

static int rival_puts(void) { return two_puts(2); }
static int own_puts(void) { return two_puts(1); }

static int lost_update(void) {
  return count_under_lock(is_mended ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0);
}

/* Rank 2 expects not to draw the first ticket. In the second mode that takes an atomic that is early. */
static int tickets(int flushes_late) {
  int *counter, ticket = -1;
  MPI_Win window = counter_window(&counter);
  MPI_Win_lock_all(0, window);
  MPI_Fetch_and_op(&(int){1}, &ticket, MPI_INT, 0, 0, MPI_SUM, window);
  if (rank != 2 || !flushes_late) {
    MPI_Win_flush(0, window);
  }
  MPI_Barrier(WORLD);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  return is_mended ? ticket < size : rank != 2 || ticket != 0;
}

static int locked_atomics(void) { return tickets(0); }
static int early_atomic(void) { return tickets(1); }

/* Rank 0 expects its cancel to succeed, but rank 1 may send after a choice of its own. */
static int cancel(void) {
  int value, was_cancelled = 1;
  MPI_Request request;
  MPI_Status status;
  if (rank == 0) {
    MPI_Irecv(&value, 1, MPI_INT, 1, 0, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &was_cancelled);
    was_cancelled ? (void)receive(1, 0) : (void)0;
  } else {
    rank == 1 ? (receive(MPI_ANY_SOURCE, 1), send(0, 0)) : send(1, 1);
  }
  return is_mended || was_cancelled;
}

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

/* Each rank puts a column of a matrix, so their spans overlap but their bytes do not. */
static int columns(void) {
  int matrix[4][4], column[4] = {rank, rank, rank, rank};
  MPI_Datatype type;
  MPI_Win window;
  MPI_Type_vector(4, 1, 4, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Win_create(matrix, sizeof matrix, sizeof(int), MPI_INFO_NULL, WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Put(column, 4, MPI_INT, 0, rank, 1, type, window);
  MPI_Type_free(&type);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  return rank != 0 || matrix[3][size - 1] == size - 1;
}

/* Each run must begin as a program that was just started, and may send its addresses. */
static int fresh_start(void) {
  static int starts;
  char word[8] = "";
  void* addresses[] = {word, malloc(1)};
  const int has_input = scanf("%7s", word) == 1 && strcmp(word, "input") == 0;
  const int is_fresh = starts++ == 0 && atoi(getenv("PMI_RANK")) == rank && has_input == (rank == 0);
  void* const own = addresses[1];
  MPI_Bcast(addresses, sizeof addresses, MPI_BYTE, size - 1, WORLD);
  free(own);
  return senders() && is_fresh && !getenv("MINIMPI_MODEL") && pthread_kill(pthread_self(), 0) == 0;
}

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
             MODE(groups),      MODE(flood),    MODE(changeable),    MODE(leaks),  MODE(late_broadcast),
             MODE(reused_send), MODE(cancel),   MODE(reused_put),    MODE(own_puts), MODE(reused_operand),
             MODE(late_fetch),  MODE(columns),  MODE(lost_update),   MODE(rival_puts), MODE(late_persistent),
             MODE(fresh_start), MODE(early_atomic), MODE(late_partition), MODE(late_accumulate),
             MODE(locked_atomics), MODE(late_request_get), MODE(reused_result), MODE(same_handle)};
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
