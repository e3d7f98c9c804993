/* A long nonblocking send moves while its sender or its receiver computes. For 2 ranks. */
#include "support/asleep.h"
#include "support/attach.h"
#include "support/check.h"

enum { count = 1 << 20 }; /* More than the belt holds. */

/* In shared memory, so that the ranks can signal without calling MPI. A flag holds a round. */
typedef struct {
  int posted, waiting, done;
  ThreadState sender;
} Signals;

static Signals* signals;
static int data[2][count], round_number;

static void raise_flag(int* flag) {
  __atomic_store_n(flag, round_number, __ATOMIC_RELEASE);
}

static void compute_until(const int* flag) {
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) < round_number) {
    sched_yield();
  }
}

/* Sends twice, waits for the first send, and computes until both have arrived. */
static void send_two_and_compute(int cancels_too_late) {
  MPI_Request requests[2];
  if (cancels_too_late) {
    compute_until(&signals->posted);
  }
  for (int tag = 0; tag < 2; tag++) {
    data[tag][0] = data[tag][count - 1] = round_number;
    MPI_Isend(data[tag], count, MPI_INT, 1, tag, WORLD, &requests[tag]);
  }
  if (cancels_too_late) {
    MPI_Cancel(&requests[1]);
    signals->sender = own_thread_state();
    raise_flag(&signals->waiting);
  }
  if (round_number % 2 == 0) {
    MPI_Wait(requests, MPI_STATUS_IGNORE);
  } else {
    MPI_Waitall(1, requests, MPI_STATUSES_IGNORE);
  }
  compute_until(&signals->done);
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
}

static void receive_two(int cancels_too_late) {
  MPI_Request requests[2];
  for (int tag = 0; tag < 2; tag++) {
    MPI_Irecv(data[tag], count, MPI_INT, 0, tag, WORLD, &requests[tag]);
  }
  if (cancels_too_late) {
    raise_flag(&signals->posted);
    compute_until(&signals->waiting);
    wait_until_asleep(signals->sender, 1);
  }
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  raise_flag(&signals->done);
  for (int tag = 0; tag < 2; tag++) {
    CHECK(data[tag][0] == round_number && data[tag][count - 1] == round_number);
  }
}

/* The send ends while its receiver computes, once that has matched it. */
static void match_and_compute(void) {
  MPI_Request request;
  if (rank == 0) {
    data[0][count - 1] = round_number;
    MPI_Isend(data[0], count, MPI_INT, 1, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    raise_flag(&signals->done);
  } else {
    MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(data[0], count, MPI_INT, 0, 0, WORLD, &request);
    compute_until(&signals->done);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(data[0][count - 1] == round_number);
  }
}

int main(void) {
  start_test();
  if (!can_attach()) {
    puts("needs cross-memory attach");
    MPI_Finalize();
    return skipped;
  }
  MPI_Win window;
  MPI_Aint bytes;
  int unit;
  MPI_Win_allocate_shared(sizeof *signals, 1, MPI_INFO_NULL, WORLD, &signals, &window);
  memset(signals, 0, sizeof *signals);
  MPI_Win_shared_query(window, 0, &bytes, &unit, &signals);
  for (round_number = 1; round_number <= 12; round_number++) {
    MPI_Barrier(WORLD);
    if (round_number > 8) {
      match_and_compute();
    } else if (rank == 0) {
      send_two_and_compute(round_number > 4);
    } else {
      receive_two(round_number > 4);
    }
  }
  MPI_Win_free(&window);
  return MPI_Finalize();
}
