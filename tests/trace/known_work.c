/* Programs whose time follows a formula: known_work MODE. Rank 0 prints the time that MPI_Wtime gives.
 * A unit of work is a millisecond of this process's own processor time.
 *
 * On a busy virtual machine that clock jumps. So with EXACT in the environment, the program supplies
 * the clock itself, and only work advances it. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "launcher/modes.h"

static char data[1 << 20];

static long long worked_nanoseconds;

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec* time) {
  if (clock != CLOCK_PROCESS_CPUTIME_ID || getenv("EXACT") == NULL) {
    return (int)syscall(SYS_clock_gettime, clock, time);
  }
  *time = (struct timespec){worked_nanoseconds / 1000000000, worked_nanoseconds % 1000000000};
  return 0;
}

/* Nor does a page fault count as a sleep then, unless the mode is about sleeps. */
__attribute__((visibility("default"))) int getrusage(int who, struct rusage* usage) {
  return getenv("EXACT") == NULL || is_mode("pollers") ? (int)syscall(SYS_getrusage, who, usage) : 0;
}

static double processor_time(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void work(double units) {
  const double end = processor_time() + 1e-3 * units;
  worked_nanoseconds += (long long)(1e6 * units);
  while (getenv("EXACT") == NULL && processor_time() < end) {
  }
}

static void amdahl(void) {
  work(rank == 0 ? 20 : 0);
  MPI_Bcast(data, 8, MPI_BYTE, 0, WORLD);
  work(180.0 / size);
}

/* Each of 20 items passes through all ranks. */
static void pipeline(void) {
  for (int item = 0; item < 20; ++item) {
    MPI_Recv(data, 8, MPI_BYTE, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    work(size > 16 ? 0.5 : 8.0 / size);
    MPI_Send(data, 8, MPI_BYTE, rank + 1 < size ? rank + 1 : MPI_PROC_NULL, 0, WORLD);
  }
}

static void halo(void) {
  for (int step = 0; step < 10; ++step) {
    work(20.0 / size);
    MPI_Sendrecv_replace(data, 10000, MPI_BYTE, (rank + 1) % size, 0, (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
  }
}

/* Rank 1's tasks take three times as long as the others', so it must be given fewer. */
static void manager(void) {
  MPI_Status status;
  int has_task = 1;
  for (int left = 3 * (3 * size - 5), idle = 0; rank == 0 && idle < size - 1; idle += !has_task) {
    MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, &status);
    has_task = left-- > 0;
    MPI_Send(&has_task, 1, MPI_INT, status.MPI_SOURCE, 0, WORLD);
  }
  while (rank > 0 && has_task) {
    MPI_Sendrecv(NULL, 0, MPI_BYTE, 0, 0, &has_task, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    work(has_task * (rank == 1 ? 3 : 1));
  }
}

/* Rank 0 waits 50 units for rank 1, in the way that the mode names. */
static void wait_for_one(void) {
  MPI_Request request;
  int flag = 0;
  if (rank == 0) {
    MPI_Send(NULL, 0, MPI_BYTE, 1, 2, WORLD);
  } else {
    /* Rank 0 may start late. It must still wait, and for longer than it was waited for. */
    const double ready = MPI_Wtime();
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 2, WORLD, MPI_STATUS_IGNORE);
    is_mode("sleep") ? (void)usleep(50000) : work(50 + 2e3 * (MPI_Wtime() - ready));
  }
  if (is_mode("ibarrier")) {
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (rank == 1) {
    MPI_Send(data, 8, MPI_BYTE, 0, 3, WORLD);
  } else if (is_mode("test")) {
    MPI_Irecv(data, 8, MPI_BYTE, MPI_ANY_SOURCE, 3, WORLD, &request);
    while (!flag) {
      MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    }
  } else {
    while (is_mode("iprobe") && !flag) {
      MPI_Iprobe(1, 3, WORLD, &flag, MPI_STATUS_IGNORE);
    }
    MPI_Probe(1, 3, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(data, 8, MPI_BYTE, 1, 3, WORLD, MPI_STATUS_IGNORE);
  }
}

/* Each rank waits for the one before it, but only the first is slow. */
static void chain(void) {
  MPI_Recv(data, 8, MPI_BYTE, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
  work(rank == 0 ? 50 : 1);
  MPI_Send(data, 8, MPI_BYTE, rank + 1 < size ? rank + 1 : MPI_PROC_NULL, 0, WORLD);
}

static void uneven(void) {
  for (int step = 0; step < 1000; ++step) {
    work(rank == 2 ? 0.3 : 0.1);
    MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, WORLD); /* the sum */
  }
}

static void partitioned(void) {
  MPI_Request request;
  rank == 0 ? MPI_Psend_init(data, 2, 32, MPI_BYTE, 1, 4, WORLD, MPI_INFO_NULL, &request)
            : MPI_Precv_init(data, 2, 32, MPI_BYTE, 0, 4, WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) {
    MPI_Pready_range(0, 1, request);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

static long sleeps(void) {
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

/* All ranks poll while the first works. Each is slow for a moment after another has had the core. */
static void pollers(void) {
  MPI_Request request;
  long polls = 0;
  work(rank == 0 ? 50 : 0);
  MPI_Ibarrier(WORLD, &request);
  for (int flag = 0; !flag; ++polls) {
    const long before = sleeps();
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    work(sleeps() != before ? 0.001 : 0);
  }
  if (polls > 10000) {
    MPI_Abort(WORLD, 1);
  }
}

static void requested_get(void) {
  void* memory;
  MPI_Request request;
  MPI_Win window;
  MPI_Win_allocate(sizeof data, 1, MPI_INFO_NULL, WORLD, &memory, &window);
  MPI_Win_lock_all(0, window);
  MPI_Rget(data, sizeof data, MPI_BYTE, 1 - rank, 0, sizeof data, MPI_BYTE, window, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  work(1000);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void slow_operation(void* in, void* in_out, int* count, MPI_Datatype* type) {
  (void)in, (void)in_out, (void)count, (void)type;
  work(30);
}

static void local_reduction(void) {
  MPI_Op op;
  MPI_Op_create(slow_operation, 1, &op);
  MPI_Reduce_local(data, data + 8, 1, MPI_INT, op);
  MPI_Op_free(&op);
}

static void nodes(void) {
  char name[MPI_MAX_PROCESSOR_NAME];
  int length, neighbours;
  void* memory;
  MPI_Comm node;
  MPI_Win window;
  MPI_Get_processor_name(name, &length);
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &neighbours);
  printf("%d %s %d\n", rank, name, neighbours);
  MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, is_mode("nodes") ? node : WORLD, &memory, &window);
  MPI_Win_free(&window);
}

/* Each path is a call site of its own. */
static void many_sites(int depth, int path) {
  if (depth == 0) {
    MPI_Barrier(WORLD);
  } else if (path & 1) {
    many_sites(depth - 1, path / 2);
  } else {
    many_sites(depth - 1, path / 2);
  }
}

int main(int argc, char** argv) {
  mode = argv[1];
  start(MPI_THREAD_SINGLE);
  const double began = MPI_Wtime();
  if (is_mode("amdahl")) {
    amdahl();
  } else if (is_mode("pipeline")) {
    pipeline();
  } else if (is_mode("halo")) {
    halo();
  } else if (is_mode("manager")) {
    manager();
  } else if (is_mode("chain")) {
    chain();
  } else if (is_mode("pollers")) {
    pollers();
  } else if (is_mode("rget")) {
    requested_get();
  } else if (is_mode("local")) {
    local_reduction();
  } else if (is_mode("uneven")) {
    uneven();
  } else if (is_mode("partitioned")) {
    partitioned();
  } else if (is_mode("nodes") || is_mode("across")) {
    nodes();
  } else if (is_mode("long")) {
    rank == 0 ? MPI_Send(data, sizeof data, MPI_BYTE, size - 1, 0, WORLD)
              : MPI_Recv(data, sizeof data, MPI_BYTE, rank == size - 1 ? 0 : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
  } else if (is_mode("sites")) {
    for (int path = 0; path < 256; ++path) {
      many_sites(8, path);
    }
  } else {
    wait_for_one();
  }
  double time = MPI_Wtime() - began;
  MPI_Reduce(rank == 0 ? MPI_IN_PLACE : &time, &time, 1, MPI_DOUBLE, MPI_MAX, 0, WORLD);
  if (rank == 0) {
    printf("%.6f\n", 1e3 * time);
  }
  MPI_Finalize();
  return 0;
}
