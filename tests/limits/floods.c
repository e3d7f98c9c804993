/* Senders that run far ahead of their receives. They are held back, yet every program completes. */
#include <stdatomic.h>

#include "support/asleep.h"
#include "support/check.h"

/* Each flood is three times the budget of 32 MiB. */
enum { piece = 1 << 16, pieces = 1536, words = piece / sizeof(int) };

static int data[words];

static void send_flood(int to) {
  for (int number = 0; number < pieces; number++) {
    data[0] = data[words - 1] = number;
    MPI_Send(data, words, MPI_INT, to, 0, WORLD);
  }
}

static void receive_flood(int from) {
  for (int number = 0; number < pieces; number++) {
    MPI_Recv(data, words, MPI_INT, from, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(data[0] == number && data[words - 1] == number);
  }
}

typedef struct {
  atomic_int gathers;
  int thread;
} Progress;

/* Stays outside MPI until the quick rank has finished, or keeps sleeping and gets no further. */
static int gathers_when_stopped(Progress* quick) {
  ThreadState since = state_of_thread(quick->thread);
  for (int seen = 0; quick->gathers < pieces; sched_yield()) {
    const ThreadState now = state_of_thread(quick->thread);
    if (quick->gathers != seen) {
      seen = quick->gathers;
      since = now;
    } else if (now.sleeps > since.sleeps + 10) {
      break;
    }
  }
  return quick->gathers;
}

static void a_quick_rank_waits_for_a_late_one(void) {
  static int all[3 * words];
  Progress* quick;
  MPI_Win window;
  MPI_Aint bytes;
  int unit;
  MPI_Win_allocate_shared(sizeof *quick, 1, MPI_INFO_NULL, WORLD, &quick, &window);
  MPI_Win_shared_query(window, 1, &bytes, &unit, &quick);
  if (rank == 1) {
    quick->gathers = 0;
    quick->thread = own_thread_state().id;
  }
  MPI_Barrier(WORLD);
  if (rank == 2) {
    CHECK(gathers_when_stopped(quick) < pieces / 2);
  }
  for (int number = 0; number < pieces; number++) {
    data[words - 1] = number + rank;
    MPI_Gather(data, words, MPI_INT, all, words, MPI_INT, 0, WORLD);
    CHECK(rank != 0 || (all[2 * words - 1] == number + 1 && all[3 * words - 1] == number + 2));
    quick->gathers += rank == 1;
  }
  MPI_Win_free(&window);
}

static void all_send_before_any_receives(void) {
  send_flood(right);
  receive_flood(left);
}

typedef enum { by_waiting, by_testing, by_probing } Way;

/* Rank 0 takes the flood only after a message that comes behind it. */
static void the_last_message_is_awaited_first(Way way) {
  MPI_Request request;
  int is_there = 0;
  if (rank == 1) {
    send_flood(0);
    MPI_Send(NULL, 0, MPI_INT, 0, 1, WORLD);
  } else if (rank == 0) {
    while (way == by_probing && !is_there) {
      MPI_Iprobe(1, 1, WORLD, &is_there, MPI_STATUS_IGNORE);
    }
    MPI_Irecv(NULL, 0, MPI_INT, 1, 1, WORLD, &request);
    while (way == by_testing && !is_there) {
      MPI_Test(&request, &is_there, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    receive_flood(1);
  }
  MPI_Barrier(WORLD);
}

static void a_held_sender_has_room_in_its_buffer(void) {
  enum { room = 64 * (piece + MPI_BSEND_OVERHEAD) };
  static char buffer[room];
  void* detached;
  int bytes;
  MPI_Buffer_attach(buffer, room);
  for (int number = 0; rank == 1 && number < pieces; number++) {
    data[0] = data[words - 1] = number;
    MPI_Bsend(data, words, MPI_INT, 0, 0, WORLD);
    if (number % 16 == 0) { /* So that the receiver has taken in all that went before. */
      MPI_Ssend(NULL, 0, MPI_INT, 0, 1, WORLD);
    }
  }
  for (int number = 0; rank == 0 && number < pieces; number += 16) {
    MPI_Recv(NULL, 0, MPI_INT, 1, 1, WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(WORLD);
  if (rank == 0) {
    receive_flood(1);
  }
  MPI_Buffer_detach(&detached, &bytes);
}

int main(int argc, char** argv) {
  start_test();
  CHECK(size == 3);
  if (argc > 1) {
    send_flood(right);
    MPI_Recv(NULL, 0, MPI_INT, left, 1, WORLD, MPI_STATUS_IGNORE); /* never sent */
  }
  a_quick_rank_waits_for_a_late_one();
  all_send_before_any_receives();
  the_last_message_is_awaited_first(by_waiting);
  the_last_message_is_awaited_first(by_testing);
  the_last_message_is_awaited_first(by_probing);
  a_held_sender_has_room_in_its_buffer();
  return MPI_Finalize();
}
