/* Runs a program of model.py: interpreter LOG STEPS_OF_RANK_0 STEPS_OF_RANK_1 ...
 * Each rank then appends "RUN RANK: what it observed" to the log. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { most = 16 };

static char seen[1024];
static MPI_Request requests[most];
static int values[most], made;

static void observe(int value) { sprintf(seen + strlen(seen), " %d", value); }

static void step(const char* name, int first, int tag, int number, MPI_Win window) {
  const int source = first < 0 ? MPI_ANY_SOURCE : first, sought = tag < 0 ? MPI_ANY_TAG : tag;
  int value = number, flag = 0, indices[most];
  MPI_Status status;
  if (!strcmp(name, "send")) {
    MPI_Send(&value, 1, MPI_INT, first, tag, MPI_COMM_WORLD);
  } else if (!strcmp(name, "ssend")) {
    MPI_Ssend(&value, 1, MPI_INT, first, tag, MPI_COMM_WORLD);
  } else if (!strcmp(name, "isend")) {
    values[made] = number;
    MPI_Isend(&values[made], 1, MPI_INT, first, tag, MPI_COMM_WORLD, &requests[made]);
    ++made;
  } else if (!strcmp(name, "recv")) {
    MPI_Recv(&value, 1, MPI_INT, source, sought, MPI_COMM_WORLD, &status);
    observe(value);
  } else if (!strcmp(name, "irecv")) {
    MPI_Irecv(&values[made], 1, MPI_INT, source, sought, MPI_COMM_WORLD, &requests[made]);
    ++made;
  } else if (!strcmp(name, "probe")) {
    MPI_Probe(source, sought, MPI_COMM_WORLD, &status);
    observe(status.MPI_SOURCE);
  } else if (!strcmp(name, "iprobe")) {
    MPI_Iprobe(source, sought, MPI_COMM_WORLD, &flag, &status);
    observe(flag ? status.MPI_SOURCE : -1);
  } else if (!strcmp(name, "waitany")) {
    MPI_Waitany(made, requests, &value, &status);
    observe(value == MPI_UNDEFINED ? -2 : value);
  } else if (!strcmp(name, "testany")) {
    MPI_Testany(made, requests, &value, &flag, &status);
    observe(!flag ? -1 : value == MPI_UNDEFINED ? -2 : value);
  } else if (!strcmp(name, "testall")) {
    MPI_Testall(made, requests, &flag, MPI_STATUSES_IGNORE);
    observe(flag);
  } else if (!strcmp(name, "waitsome")) {
    MPI_Waitsome(made, requests, &value, indices, MPI_STATUSES_IGNORE);
    for (int found = 0; found < value; ++found) {
      flag |= 1 << indices[found];
    }
    observe(flag);
  } else if (!strcmp(name, "waitall")) {
    MPI_Waitall(made, requests, MPI_STATUSES_IGNORE);
    for (int index = 0; index < made; ++index) {
      observe(values[index]);
    }
  } else if (!strcmp(name, "bcast")) {
    MPI_Bcast(&value, 1, MPI_INT, first, MPI_COMM_WORLD);
  } else if (!strcmp(name, "ticket")) {
    MPI_Fetch_and_op(&(int){1}, &value, MPI_INT, 0, 0, MPI_SUM, window);
    MPI_Win_flush(0, window);
    observe(value);
  } else {
    MPI_Abort(MPI_COMM_WORLD, 99);
  }
}

/* Each run has a segment of its own. */
static int run_number(void) {
  struct stat segment;
  fstat(atoi(strchr(getenv("MINIMPI_JOB"), ' ')), &segment);
  return (int)segment.st_ino;
}

int main(int argc, char** argv) {
  int rank, *counter, first, tag, number, length;
  char name[16];
  MPI_Win window;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &window);
  *counter = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
  for (const char* rest = argv[2 + rank];
       sscanf(rest, "%15s %d %d %d%n", name, &first, &tag, &number, &length) == 4; rest += length) {
    step(name, first, tag, number, window);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  MPI_Finalize();
  dprintf(open(argv[1], O_WRONLY | O_APPEND | O_CREAT, 0600), "%d %d:%s\n", run_number(), rank, seen);
  return 0;
}
