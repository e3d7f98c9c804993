/* Cases that run once in a job: scale, memory and idling. rows.py gives the unit of each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"

#define WORLD MPI_COMM_WORLD

/* A line of a file in /proc, in MiB. */
static double mebibytes(const char* path, const char* key) {
  char line[256];
  double kibibytes = -1;
  FILE* file = fopen(path, "r");
  require(file != NULL, path);
  while (fgets(line, sizeof line, file) != NULL) {
    if (strncmp(line, key, strlen(key)) == 0) {
      kibibytes = atof(line + strlen(key));
    }
  }
  fclose(file);
  require(kibibytes >= 0, key);
  return kibibytes / 1024;
}

static double resident(void) {
  return mebibytes("/proc/self/smaps_rollup", "Rss:");
}

/* Rank 1 sends them all; then rank 0 receives them in reverse order of tags. */
static double unexpected(long count) {
  int* numbers = allocate(count * sizeof(int));
  MPI_Request* requests = allocate(count * sizeof(MPI_Request));
  MPI_Status* statuses = MPI_STATUSES_IGNORE;
  const double start = MPI_Wtime();
  for (int tag = 0; rank == 1 && tag < count; tag++) {
    numbers[tag] = tag;
    MPI_Isend(&numbers[tag], 1, MPI_INT, 0, tag, WORLD, &requests[tag]);
  }
  MPI_Barrier(WORLD);
  for (int tag = (int)count - 1; rank == 0 && tag >= 0; tag--) {
    MPI_Recv(&numbers[tag], 1, MPI_INT, 1, tag, WORLD, MPI_STATUS_IGNORE);
    require(numbers[tag] == tag, "an unexpected message");
  }
  MPI_Waitall(rank == 1 ? (int)count : 0, requests, statuses);
  const double seconds = MPI_Wtime() - start;
  free(numbers);
  free(requests);
  return seconds * 1e3;
}

/* Both ranks post all their sends before either receives. */
static double flood(long count) {
  int* numbers = allocate(count * sizeof(int));
  MPI_Request* requests = allocate(count * sizeof(MPI_Request));
  MPI_Status* statuses = MPI_STATUSES_IGNORE;
  const double start = MPI_Wtime();
  for (int i = 0; i < count; i++) {
    numbers[i] = i;
    MPI_Isend(&numbers[i], 1, MPI_INT, 1 - rank, 0, WORLD, &requests[i]);
  }
  for (int i = 0, got; i < count; i++) {
    MPI_Recv(&got, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    require(got == i, "the order of messages");
  }
  MPI_Waitall((int)count, requests, statuses);
  const double seconds = MPI_Wtime() - start;
  free(numbers);
  free(requests);
  return seconds * 1e3;
}

/* Makes them all, uses each, and frees them. */
static double communicators(long count) {
  MPI_Comm* made = allocate(count * sizeof(MPI_Comm));
  const double start = MPI_Wtime();
  for (long i = 0; i < count; i++) {
    MPI_Comm_dup(WORLD, &made[i]);
  }
  for (long i = 0; i < count; i++) {
    int sum = 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, made[i]);
    require(sum == ranks, "a sum on a new communicator");
    MPI_Comm_free(&made[i]);
  }
  free(made);
  return (MPI_Wtime() - start) * 1e3;
}

/* Sends to itself that nothing receives. */
static double cancels(long count) {
  MPI_Request* requests = allocate(count * sizeof(MPI_Request));
  const double start = MPI_Wtime();
  for (int tag = 0; tag < count; tag++) {
    MPI_Issend(NULL, 0, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[tag]);
  }
  for (long i = 0; i < count; i++) {
    MPI_Cancel(&requests[i]);
  }
  for (long i = 0; i < count; i++) {
    MPI_Status status;
    int is_cancelled;
    MPI_Wait(&requests[i], &status);
    MPI_Test_cancelled(&status, &is_cancelled);
    require(is_cancelled, "a cancelled send");
  }
  free(requests);
  return (MPI_Wtime() - start) * 1e3;
}

/* Sets them all on one communicator, then reads and deletes each. */
static double attributes(long count) {
  int* keys = allocate(count * sizeof(int));
  const double start = MPI_Wtime();
  for (long i = 0; i < count; i++) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keys[i], NULL);
    MPI_Comm_set_attr(WORLD, keys[i], &keys[i]);
  }
  for (long i = 0; i < count; i++) {
    int *value, is_set;
    MPI_Comm_get_attr(WORLD, keys[i], &value, &is_set);
    require(is_set && value == &keys[i], "an attribute");
    MPI_Comm_delete_attr(WORLD, keys[i]);
    MPI_Comm_free_keyval(&keys[i]);
  }
  free(keys);
  return (MPI_Wtime() - start) * 1e3;
}

/* Sets them all, then finds the middle one by its number and deletes it, until none is left. */
static double info_keys(long count) {
  char key[MPI_MAX_INFO_KEY + 1];
  MPI_Info info;
  int remaining;
  const double start = MPI_Wtime();
  MPI_Info_create(&info);
  for (long i = 0; i < count; i++) {
    snprintf(key, sizeof key, "key %ld", i);
    MPI_Info_set(info, key, "value");
  }
  for (long i = count; i > 0; i--) {
    MPI_Info_get_nthkey(info, (int)i / 2, key);
    MPI_Info_delete(info, key);
  }
  MPI_Info_get_nkeys(info, &remaining);
  require(remaining == 0, "an emptied info");
  MPI_Info_free(&info);
  return (MPI_Wtime() - start) * 1e3;
}

/* Attaches that many regions to a window, from the highest address down, and detaches them. */
static double regions(long count) {
  double* memory = allocate(2 * count * sizeof(double));
  MPI_Win window;
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
  const double start = MPI_Wtime();
  for (long i = count - 1; i >= 0; i--) {
    MPI_Win_attach(window, &memory[2 * i], sizeof(double));
  }
  for (long i = 0; i < count; i++) {
    MPI_Win_detach(window, &memory[2 * i]);
  }
  const double seconds = MPI_Wtime() - start;
  MPI_Win_free(&window);
  free(memory);
  return seconds * 1e3;
}

/* Growth over cycles of create and free, after the first thousand. */
static double churn(long count) {
  double before = 0;
  for (long cycle = -1000; cycle < count; cycle++) {
    MPI_Comm made;
    before = cycle == 0 ? resident() : before;
    MPI_Comm_dup(WORLD, &made);
    MPI_Comm_free(&made);
  }
  return resident() - before;
}

static double rank_memory(long unused) {
  (void)unused;
  return resident();
}

static double address_space(long unused) {
  (void)unused;
  return mebibytes("/proc/self/status", "VmPeak:");
}

/* Each page is counted once, in shares among the ranks that map it. */
static double shared_memory(long bytes) {
  char *out = allocate(bytes * ranks), *in = allocate(bytes * ranks);
  memset(out, rank, bytes * ranks);
  MPI_Alltoall(out, (int)bytes, MPI_BYTE, in, (int)bytes, MPI_BYTE, WORLD);
  require(in[bytes * ranks - 1] == (char)(ranks - 1), "an all-to-all");
  MPI_Barrier(WORLD);
  double total = mebibytes("/proc/self/smaps_rollup", "Pss_Shmem:");
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, WORLD);
  free(out);
  free(in);
  return total;
}

/* How far one in-place allreduce raises the peak. */
static double allreduce_memory(long bytes) {
  const long count = bytes / sizeof(double);
  double* numbers = allocate(bytes);
  for (long i = 0; i < count; i++) {
    numbers[i] = 1;
  }
  const double before = mebibytes("/proc/self/status", "VmHWM:");
  MPI_Allreduce(MPI_IN_PLACE, numbers, (int)count, MPI_DOUBLE, MPI_SUM, WORLD);
  require(numbers[0] == ranks && numbers[count - 1] == ranks, "a long sum");
  const double growth = mebibytes("/proc/self/status", "VmHWM:") - before;
  free(numbers);
  return growth;
}

/* The percentage of a core that rank 0 uses while it waits. */
static double idle(long milliseconds) {
  const clock_t used = clock();
  const double start = MPI_Wtime();
  if (rank == 1) {
    usleep(milliseconds * 1000);
  }
  MPI_Barrier(WORLD);
  return 100.0 * (clock() - used) / CLOCKS_PER_SEC / (MPI_Wtime() - start);
}

/* Microseconds for a call, when a rank sends itself messages. bench.py also runs it traced. */
static double trace_cost(long calls) {
  const double start = MPI_Wtime();
  for (int number = 0, got; number < calls / 2; number++) {
    MPI_Send(&number, 1, MPI_INT, rank, 0, WORLD);
    MPI_Recv(&got, 1, MPI_INT, rank, 0, WORLD, MPI_STATUS_IGNORE);
    require(got == number, "a message to itself");
  }
  return (MPI_Wtime() - start) / calls * 1e6;
}

/* bench.py times the whole job instead. */
static double launch(long reductions) {
  for (long i = 0; i < reductions; i++) {
    int sum = 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    require(sum == ranks, "a sum");
  }
  return 0;
}

int run_once(const char* name, long size) {
  static const struct {
    const char* name;
    double (*run)(long);
  } cases[] = {
      {"unexpected", unexpected},
      {"flood", flood},
      {"communicators", communicators},
      {"cancels", cancels},
      {"attributes", attributes},
      {"info-keys", info_keys},
      {"regions", regions},
      {"churn", churn},
      {"address-space", address_space},
      {"rank-memory", rank_memory},
      {"shared-memory", shared_memory},
      {"allreduce-memory", allreduce_memory},
      {"idle", idle},
      {"trace-cost", trace_cost},
      {"launch", launch},
  };
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
    if (strcmp(name, cases[index].name) == 0) {
      MPI_Barrier(WORLD);
      const double figure = cases[index].run(size);
      if (rank == 0) {
        printf("figure %s:%ld %g 0 0\n", name, size, figure);
      }
      return 1;
    }
  }
  return 0;
}
