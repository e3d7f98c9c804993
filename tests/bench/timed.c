/* Times a case in short batches. Each figure is microseconds for one operation.
 *
 * A rank writes its buffer before every call, as a program would. With a core for each rank, and
 * from WRITE_UNTIMED bytes on, that writing is left out of the time. CASE+unwritten sends the same
 * data again and again. CASE+mapped takes its buffers from MPI_Alloc_mem. CASE+shifted
 * receives 16 bytes into a page, as into a long block from malloc. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "cases.h"

#define BATCH_SECONDS 0.002
#define CASE_SECONDS 0.05

enum { WRITE_UNTIMED = 16384 };

typedef enum { NEVER, IN_THE_TIME, UNTIMED } Writing;

/* Microseconds for a bare cache line to cross between the two ranks: how far apart their cores are
 * just now. Rank 0 writes odd numbers and rank 1 answers; a negative one ends the game. */
static double time_hop(volatile long* line) {
  enum { ROUNDS = 20, TRIPS = 50 };
  double best = 1e9;
  if (line == NULL) {
    return 0;
  }
  if (rank == 0) {
    *line = 0;
  }
  MPI_Barrier(WORLD);
  if (rank == 1) {
    for (long seen; (seen = *line) >= 0;) {
      if (seen % 2 == 1) {
        *line = seen + 1;
      }
    }
  }
  const double give_up = MPI_Wtime() + BATCH_SECONDS;
  for (int round = 0; rank == 0 && round < ROUNDS && MPI_Wtime() < give_up; round++) {
    const double start = MPI_Wtime();
    int trips = 0;
    for (; trips < (round == 0 ? 1 : TRIPS); trips++) {
      *line = *line + 1;
      while (*line % 2 == 1) {
      }
    }
    const double hop = (MPI_Wtime() - start) / (2 * trips) * 1e6;
    best = hop < best ? hop : best;
  }
  if (rank == 0) {
    *line = -1;
  }
  MPI_Barrier(WORLD);
  return best;
}

/* The seconds that the slowest rank took. */
static double time_batch(const Case* timed, long runs, long length, Writing writing) {
  memset(in, 0, length);
  MPI_Barrier(WORLD);
  double seconds = -MPI_Wtime();
  for (long run = 0; run < runs; run++) {
    turn++;
    if (writing == UNTIMED) {
      seconds += MPI_Wtime();
      write_buffer(length);
      MPI_Barrier(WORLD);
      seconds -= MPI_Wtime();
    } else if (writing == IN_THE_TIME) {
      write_buffer(length);
    }
    timed->run();
  }
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
  return seconds;
}

static char* make_buffer(long length, int is_mapped) {
  char* memory = NULL;
  if (is_mapped) {
    MPI_Alloc_mem(length, MPI_INFO_NULL, &memory);
  }
  return is_mapped ? memory : allocate(length);
}

static void measure(const Case* timed, const char* name, volatile long* line) {
  const long length = bytes * (timed->blocks > 0 ? timed->blocks : ranks);
  const int is_mapped = strstr(name, "+mapped") != NULL;
  const Writing writing = strstr(name, "+unwritten") != NULL       ? NEVER
                          : line != NULL && bytes >= WRITE_UNTIMED ? UNTIMED
                                                                   : IN_THE_TIME;
  out = make_buffer(length, is_mapped);
  const long shift = strstr(name, "+shifted") != NULL ? 16 : 0;
  in = make_buffer(length + shift, is_mapped) + shift;
  write_buffer(length);
  if (timed->open != NULL) {
    timed->open();
  }
  /* Finding the length of a batch also warms up. Crowded ranks leave a barrier far apart in time,
   * so their batches are longer. */
  const double batch_seconds = (line != NULL ? 1 : 10) * BATCH_SECONDS;
  long runs = 1;
  time_batch(timed, runs, length, writing);
  while (time_batch(timed, runs, length, writing) < batch_seconds) {
    runs *= 2;
  }
  double after = time_hop(line);
  for (double spent = 0; spent < CASE_SECONDS;) {
    const double before = after, seconds = time_batch(timed, runs, length, writing);
    after = time_hop(line);
    if (seconds < batch_seconds / 4) {
      runs *= 2; /* A stall misled the search. Many short batches would outvote all other rounds. */
      continue;
    }
    spent += seconds;
    if (rank == 0) {
      printf("figure %s:%ld %g %g %g\n", name, bytes, seconds / runs / timed->operations * 1e6,
             before, after);
    }
  }
  time_batch(timed, 1, length, IN_THE_TIME);
  require(timed->check == NULL || timed->check(), name);
  MPI_Barrier(WORLD);
  if (timed->close != NULL) {
    timed->close();
  }
  if (is_mapped) {
    MPI_Free_mem(out);
    MPI_Free_mem(in);
  } else {
    free(out);
    free(in - shift);
  }
}

int run_timed(const char* name, long size, volatile long* line) {
  char own_name[64];
  sscanf(name, "%63[^+]", own_name);
  const Case* timed = prepare_case(own_name, size);
  if (timed != NULL) {
    measure(timed, name, line);
  }
  return timed != NULL;
}
