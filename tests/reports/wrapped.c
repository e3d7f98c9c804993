/* A program that calls MPI through wrappers, and makes the mistake that its argument names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wrappers.h"

static int rank, size, energy = 1, mass = 1;

static void ring(void) {
  receive_from((rank + 1) % size, 0, MPI_COMM_WORLD); /* round the ring */
}

static void unnamed(void) {
  receive_from(1 - rank, 0, copy_world()); /* on a copy */
}

static void locks(void) {
  MPI_Win window;
  MPI_Win_create(&mass, sizeof mass, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, window);
}

static void modes(void) {
  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_SELF, "none", MPI_MODE_RDONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
}

static void bad_rank(void) {
  send_to(size, 0, MPI_INT); /* beyond the last */
}

static void types(void) {
  for (int step = 0; step < 3; ++step) {
    if (rank == 0) {
      send_to(1, 0, MPI_FLOAT); /* the first floats */
      send_to(1, 0, MPI_FLOAT); /* the second floats */
    } else {
      receive_from(0, 0, MPI_COMM_WORLD);
      receive_from(0, 0, MPI_COMM_WORLD);
    }
  }
}

static void sum_energy(void) {
  sum_all(&energy); /* of energy */
}

static void sum_mass(void) {
  sum_all(&mass); /* of mass */
}

static void sums(void) {
  for (int step = 0; step < 5; ++step) {
    sum_energy();
    sum_mass();
    sum_mass();
  }
}

static void swapped_callers(void) {
  (rank == 0 ? sum_energy : sum_mass)();
  (rank == 0 ? sum_mass : sum_energy)();
}

static void swapped_lines(void) {
  if (rank == 0) {
    sum_all(&energy);
    sum_all(&mass);
  } else {
    sum_all(&mass);
    sum_all(&energy);
  }
}

static void sum_in_own_lines(int* first, int* second) {
  if (rank == 0) {
    sum_all(first);
    sum_all(second);
  } else {
    sum_all(first);
    sum_all(second);
  }
  free(first);
  free(second);
}

static void swapped_blocks(void) {
  int* const energies = calloc(1, sizeof(int));
  int* const masses = calloc(1, sizeof(int));
  sum_in_own_lines(rank == 0 ? energies : masses, rank == 0 ? masses : energies);
}

/* Right: an allocator may hand out two like blocks in either order. */
static void like_blocks(void) {
  int* blocks[2];
  for (volatile int index = 0; index < 2; ++index) {
    blocks[index] = calloc(1, sizeof(int));
  }
  sum_in_own_lines(blocks[rank != 0], blocks[rank == 0]);
}

/* Right, though the ranks use different lines. */
static void own_lines(void) {
  for (int root = 0; root < size; ++root) {
    if (rank == root) {
      MPI_Reduce(MPI_IN_PLACE, &mass, 1, MPI_INT, MPI_SUM, root, MPI_COMM_WORLD);
    } else {
      MPI_Reduce(&mass, NULL, 1, MPI_INT, MPI_SUM, root, MPI_COMM_WORLD);
    }
    if (rank == 0) {
      sum_all(&energy);
    } else {
      sum_energy();
    }
  }
}

/* Right: the ranks trade lines, but for data that cannot be taken for each other. */
static void taking_turns(void) {
  int numbers[2] = {0, 0};
  for (volatile int turn = 0; turn < 2; ++turn) {
    if (rank == turn) {
      MPI_Bcast(numbers, 1 + turn, MPI_INT, 0, MPI_COMM_WORLD);
      MPI_Allreduce(&mass, numbers, 1, MPI_INT, turn ? MPI_MAX : MPI_MIN, MPI_COMM_WORLD);
      ++energy;
    } else {
      MPI_Bcast(numbers, 1 + turn, MPI_INT, 0, MPI_COMM_WORLD);
      MPI_Allreduce(&energy, numbers, 1, MPI_INT, turn ? MPI_MAX : MPI_MIN, MPI_COMM_WORLD);
    }
  }
}

/* Right: one line has two calls, as when the optimiser duplicates one. */
static void duplicated(void) {
  for (volatile int turn = 0; turn < 2; ++turn) {
    rank == turn ? (sum_all(&mass), ++energy) : (sum_all(&mass), --mass);
  }
}

/* Each depth is another stack, and the array moves the frames below it. */
static int descend(int depth, int width) {
  volatile char room[width];
  room[0] = 1;
  if (depth == 0) {
    sum_all(&mass);
    mass = 1;
  } else {
    descend(depth - 1, width); /* one deeper */
  }
  return room[0];
}

static void depths(void) {
  for (int step = 0; step < 600; ++step) {
    descend(step % 3, 1 + step * 37 % 200); /* from the top */
  }
}

static void careless(void) {
  for (int step = 0; step < 1000; ++step) {
    careless_exchange(rank ^ 1); /* relies */
  }
  printf("went on\n");
}

static void careless_twice(void) {
  careless();
  send_to(rank ^ 1, 0, MPI_INT); /* relies again */
  receive_from(rank ^ 1, 0, MPI_COMM_WORLD);
}

static void broadcast_first(void) {
  if (rank == 0) {
    MPI_Bcast(&mass, 1, MPI_INT, 0, MPI_COMM_WORLD);
    send_to(1, 0, MPI_INT);
  } else {
    receive_from(0, 0, MPI_COMM_WORLD);
    MPI_Bcast(&mass, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
}

static void broadcast_for_send(void) {
  rank == 0 ? (void)MPI_Bcast(&mass, 1, MPI_INT, 0, MPI_COMM_WORLD)
            : receive_from(0, 0, MPI_COMM_WORLD);
}

static void barrier_for_send(void) {
  rank == 0 ? (void)MPI_Barrier(MPI_COMM_WORLD) : receive_from(0, 0, MPI_COMM_WORLD);
}

static void other_collective(void) {
  rank == 1 ? (void)MPI_Barrier(MPI_COMM_WORLD) : sum_mass();
}

static void cancelled(void) {
  MPI_Request request;
  MPI_Status status;
  int is_cancelled = 0;
  MPI_Isend(&mass, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &is_cancelled);
  printf("cancelled %d\n", is_cancelled);
}

static void poll_for(int nap_microseconds) {
  MPI_Request request;
  int value = 0;
  if (rank == 1) {
    send_to(0, 8, MPI_INT); /* a near miss */
    return;
  }
  MPI_Irecv(&value, 1, MPI_INT, 1, 7, MPI_COMM_WORLD, &request); /* the request */
  for (int has_come = 0; !has_come;) {
    MPI_Iprobe(1, 9, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE); /* the probe */
    MPI_Test(&request, &has_come, MPI_STATUS_IGNORE);               /* the test */
    usleep(nap_microseconds);
  }
}

static void polls(void) {
  poll_for(1000);
}

static void polls_slowly(void) {
  poll_for(300000);
}

static void compute(void) { for (volatile unsigned spins = 0;; ++spins) {} } /* for ever */

static void computes(void) {
  rank == 0 ? compute() : ring(); /* one computes */
}

/* Only the last rank is waited for. */
static void idlers(void) {
  rank == 0 ? receive_from(size - 1, 0, MPI_COMM_WORLD) : (void)sleep(1000);
}

/* Polls in vain, but the job gets on. */
static void polls_and_sums(void) {
  for (int has_come = 0;; usleep(20000)) {
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &mass, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  }
}

static void crash(void) {
  if (rank == size - 1) {
    *(volatile int*)(size_t)size = 1; /* the crash */
  }
  ring();
}

static void queues(void) {
  MPI_Request requests[2];
  if (rank == 0) {
    MPI_Irecv(&mass, 1, MPI_INT, 1, 5, MPI_COMM_WORLD, &requests[0]);
    MPI_Issend(&energy, 1, MPI_INT, 1, 6, MPI_COMM_WORLD, &requests[1]);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  int steps = rank; /* the breakpoint */
  steps += 10;
  if (rank == 0) {
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  } else if (rank == 1) {
    send_to(0, 5, MPI_INT);
    receive_from(0, 6, MPI_COMM_WORLD);
  }
  printf("rank %d took %d steps\n", rank, steps);
}

int main(int argc, char** argv) {
#define MODE(name) {#name, name}
  static const struct {
    const char* name;
    void (*run)(void);
  } all[] = {MODE(ring),
             MODE(unnamed),
             MODE(locks),
             MODE(modes),
             MODE(bad_rank),
             MODE(types),
             MODE(sums),
             MODE(swapped_callers),
             MODE(swapped_lines),
             MODE(swapped_blocks),
             MODE(like_blocks),
             MODE(own_lines),
             MODE(taking_turns),
             MODE(duplicated),
             MODE(depths),
             MODE(careless),
             MODE(careless_twice),
             MODE(broadcast_first),
             MODE(broadcast_for_send),
             MODE(barrier_for_send),
             MODE(other_collective),
             MODE(cancelled),
             MODE(polls),
             MODE(polls_slowly),
             MODE(computes),
             MODE(idlers),
             MODE(polls_and_sums),
             MODE(crash),
             MODE(queues)};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  size_t chosen = 0;
  while (strcmp(all[chosen].name, argv[1]) != 0) {
    ++chosen;
  }
  all[chosen].run(); /* the mode */
  MPI_Finalize();
  return 0;
}
