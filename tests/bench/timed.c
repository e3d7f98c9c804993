/* Cases that are timed in short batches. Each figure is microseconds for one operation.
 *
 * A rank writes its buffer before every call, as a program would. With a core for each rank, and
 * from WRITE_UNTIMED bytes on, that writing is left out of the time. */
#include <complex.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#define WORLD MPI_COMM_WORLD
#define BATCH_SECONDS 0.002
#define CASE_SECONDS 0.05

/* Buffers repeat a tile whose length is no power of two, so that misplaced pieces show. */
enum { TILE = 16 * 255, WRITE_UNTIMED = 16384, WINDOW = 64, STRIDE = 4, FILE_BLOCK = 1024 };

typedef enum { BYTES, DOUBLES, INTS, DOUBLE_COMPLEXES, INT8S, FLOAT_COMPLEXES, PAIRS } Element;
typedef struct {
  float value;
  int index;
} Pair;

static const size_t element_size[] = {1, 8, sizeof(int), 16, 1, 8, sizeof(Pair)};

static long bytes, turn;
static char *out, *in;
static _Alignas(64) char own_tile[TILE], folded_tile[TILE];
static Element element;
static MPI_Datatype type;
static MPI_Op op;
static MPI_Win window;
static MPI_File file;

/* ---- Data ---- */

static int value_of(int source, long index) {
  return 1 + (int)((index * 7 + source * 13) % 101);
}

/* Writes one rank's tile or, with `folds`, combines it with the tile that is there. */
static void make_tile(char* tile, int source, int folds) {
  for (long i = 0; i < (long)(TILE / element_size[element]); i++) {
    const int value = value_of(source, i);
    void* at = tile + i * element_size[element];
    switch (element) {
      case DOUBLES:
        *(double*)at = value + (folds ? *(double*)at : 0);
        break;
      case INTS:
        *(int*)at = value + (folds ? *(int*)at : 0);
        break;
      case DOUBLE_COMPLEXES:
        *(double complex*)at = value + 2 * I + (folds ? *(double complex*)at : 0);
        break;
      case FLOAT_COMPLEXES:
        *(float complex*)at = (value + 2 * I) * (folds ? *(float complex*)at : 1);
        break;
      case PAIRS:
        if (!folds || value > ((Pair*)at)->value) {
          *(Pair*)at = (Pair){(float)value, source};
        }
        break;
      default:
        if (!folds || value > *(int8_t*)at) {
          *(int8_t*)at = (int8_t)value;
        }
    }
  }
}

static void write_buffer(long length) {
  for (long done = 0; done < length; done += TILE) {
    memcpy(out + done, own_tile, length - done < TILE ? length - done : TILE);
  }
}

/* Whether `got` is what lies at `offset` in the buffer of `source`. */
static int is_from(const char* got, long length, int source, long offset) {
  for (long i = 0; i < length; i++) {
    if (got[i] != value_of(source, (offset + i) % TILE)) {
      return 0;
    }
  }
  return 1;
}

/* ---- Collectives ---- */

static void allreduce(void) {
  MPI_Allreduce(MPI_IN_PLACE, out, (int)(bytes / element_size[element]), type, op, WORLD);
}

static int check_allreduce(void) {
  for (long done = 0; done < bytes; done += TILE) {
    if (memcmp(out + done, folded_tile, bytes - done < TILE ? bytes - done : TILE) != 0) {
      return 0;
    }
  }
  return 1;
}

static void barrier(void) {
  MPI_Barrier(WORLD);
}

static void broadcast(void) {
  MPI_Bcast(out, (int)bytes, MPI_BYTE, (int)(turn % ranks), WORLD);
}
static int check_broadcast(void) {
  return is_from(out, bytes, (int)(turn % ranks), 0);
}

static void alltoall(void) {
  MPI_Alltoall(out, (int)bytes, MPI_BYTE, in, (int)bytes, MPI_BYTE, WORLD);
}

static int check_alltoall(void) {
  int is_right = 1;
  for (int source = 0; source < ranks; source++) {
    is_right &= is_from(in + source * bytes, bytes, source, rank * bytes);
  }
  return is_right;
}

/* ---- Messages ---- */

static void there_and_back(int count, MPI_Datatype of) {
  if (rank == 0) {
    MPI_Send(out, count, of, 1, 0, WORLD);
  }
  MPI_Recv(in, count, of, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) {
    MPI_Send(out, count, of, 0, 0, WORLD);
  }
}

static void pingpong(void) {
  there_and_back((int)bytes, MPI_BYTE);
}
static int check_pingpong(void) {
  return is_from(in, bytes, 1 - rank, 0);
}

static void open_strided(void) {
  MPI_Type_vector((int)(bytes / 8), 1, STRIDE, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
}
static void close_strided(void) {
  MPI_Type_free(&type);
}
static void strided(void) {
  there_and_back(1, type);
}

static int check_strided(void) {
  int is_right = 1;
  for (long at = 0; at < bytes * STRIDE; at += 8 * STRIDE) {
    is_right &= is_from(in + at, 8, 1 - rank, at) && in[at + 8] == 0;
  }
  return is_right;
}

static void rate(void) {
  MPI_Request requests[WINDOW];
  MPI_Status* statuses = MPI_STATUSES_IGNORE;
  for (int i = 0; i < WINDOW; i++) {
    if (rank == 0) {
      MPI_Isend(out + i * bytes, (int)bytes, MPI_BYTE, 1, 0, WORLD, &requests[i]);
    } else {
      MPI_Irecv(in + i * bytes, (int)bytes, MPI_BYTE, 0, 0, WORLD, &requests[i]);
    }
  }
  MPI_Waitall(WINDOW, requests, statuses);
  if (rank == 0) {
    MPI_Recv(NULL, 0, MPI_BYTE, 1, 1, WORLD, MPI_STATUS_IGNORE);
  } else {
    MPI_Send(NULL, 0, MPI_BYTE, 0, 1, WORLD);
  }
}
static int check_rate(void) {
  return rank == 0 || is_from(in, WINDOW * bytes, 0, 0);
}

static void halo(void) {
  const int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
  MPI_Request requests[4];
  MPI_Status statuses[4];
  MPI_Irecv(in, (int)bytes, MPI_BYTE, left, 0, WORLD, &requests[0]);
  MPI_Irecv(in + bytes, (int)bytes, MPI_BYTE, right, 1, WORLD, &requests[1]);
  MPI_Isend(out, (int)bytes, MPI_BYTE, right, 0, WORLD, &requests[2]);
  MPI_Isend(out + bytes, (int)bytes, MPI_BYTE, left, 1, WORLD, &requests[3]);
  MPI_Waitall(4, requests, statuses);
}

static int check_halo(void) {
  return is_from(in, bytes, (rank + ranks - 1) % ranks, 0) &&
         is_from(in + bytes, bytes, (rank + 1) % ranks, bytes);
}

/* ---- Windows: each rank acts on the other's, and flushes ---- */

static char* exposed;
static int64_t fetched, additions;

static void open_window(void) {
  MPI_Win_allocate(2 * bytes + 8, 1, MPI_INFO_NULL, WORLD, &exposed, &window);
  MPI_Win_lock_all(0, window);
  write_buffer(bytes);
  memset(exposed, 0, 2 * bytes + 8);
  memcpy(exposed + bytes, out, bytes);
  additions = 0;
  MPI_Win_sync(window);
  MPI_Barrier(WORLD);
}

static void close_window(void) {
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void put(void) {
  MPI_Put(out, (int)bytes, MPI_BYTE, 1 - rank, 0, (int)bytes, MPI_BYTE, window);
  MPI_Win_flush(1 - rank, window);
}

static int check_put(void) {
  MPI_Win_sync(window);
  return is_from(exposed, bytes, 1 - rank, 0);
}

static void get(void) {
  MPI_Get(in, (int)bytes, MPI_BYTE, 1 - rank, bytes, (int)bytes, MPI_BYTE, window);
  MPI_Win_flush(1 - rank, window);
}

static void fetch_add(void) {
  static const int64_t one = 1;
  MPI_Fetch_and_op(&one, &fetched, MPI_INT64_T, 1 - rank, 0, MPI_SUM, window);
  MPI_Win_flush(1 - rank, window);
  additions++;
}
static int check_fetch_add(void) {
  return fetched == additions - 1;
}

/* ---- Files: the ranks' blocks take turns ---- */

static void open_file(void) {
  const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR;
  require(MPI_File_open(WORLD, "bench.data", mode, MPI_INFO_NULL, &file) == MPI_SUCCESS, "open");
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  MPI_File_set_size(file, 0);
  MPI_Type_vector((int)(bytes / FILE_BLOCK), FILE_BLOCK, FILE_BLOCK * ranks, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_File_set_view(file, rank * FILE_BLOCK, MPI_BYTE, type, "native", MPI_INFO_NULL);
}

static void close_file(void) {
  MPI_Type_free(&type);
  MPI_File_close(&file);
}

static void write_all(void) {
  MPI_File_write_at_all(file, 0, out, (int)bytes, MPI_BYTE, MPI_STATUS_IGNORE);
}

static int check_write_all(void) {
  FILE* written = fopen("bench.data", "rb");
  int is_right = written != NULL;
  for (long block = 0; is_right && block < bytes / FILE_BLOCK * ranks; block++) {
    is_right = fread(in, FILE_BLOCK, 1, written) == 1 &&
               is_from(in, FILE_BLOCK, (int)(block % ranks), block / ranks * FILE_BLOCK);
  }
  return written != NULL && fclose(written) == 0 && is_right;
}

/* ---- Measuring ---- */

typedef struct {
  const char* name;
  void (*run)(void);
  int (*check)(void);
  /* The buffers hold this many times the size; 0 for once a rank. */
  int blocks;
  /* How many operations one run stands for. */
  int operations;
  Element element;
  void (*open)(void);
  void (*close)(void);
} Case;

static const Case cases[] = {
    {"allreduce", allreduce, check_allreduce, 1, 1, DOUBLES, NULL, NULL},
    {"sum-int", allreduce, check_allreduce, 1, 1, INTS, NULL, NULL},
    {"sum-complex", allreduce, check_allreduce, 1, 1, DOUBLE_COMPLEXES, NULL, NULL},
    {"max-int8", allreduce, check_allreduce, 1, 1, INT8S, NULL, NULL},
    {"product-complex", allreduce, check_allreduce, 1, 1, FLOAT_COMPLEXES, NULL, NULL},
    {"maxloc", allreduce, check_allreduce, 1, 1, PAIRS, NULL, NULL},
    {"barrier", barrier, NULL, 1, 1, BYTES, NULL, NULL},
    {"broadcast", broadcast, check_broadcast, 1, 1, BYTES, NULL, NULL},
    {"alltoall", alltoall, check_alltoall, 0, 1, BYTES, NULL, NULL},
    {"pingpong", pingpong, check_pingpong, 1, 2, BYTES, NULL, NULL},
    {"strided", strided, check_strided, STRIDE, 2, BYTES, open_strided, close_strided},
    {"rate", rate, check_rate, WINDOW, WINDOW, BYTES, NULL, NULL},
    {"halo", halo, check_halo, 2, 1, BYTES, NULL, NULL},
    {"put", put, check_put, 1, 1, BYTES, open_window, close_window},
    {"get", get, check_pingpong, 1, 1, BYTES, open_window, close_window},
    {"fetch-add", fetch_add, check_fetch_add, 1, 1, BYTES, open_window, close_window},
    {"write-all", write_all, check_write_all, 1, 1, BYTES, open_file, close_file},
};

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
static double time_batch(const Case* timed, long runs, long length, int leaves_writing_out) {
  memset(in, 0, length);
  MPI_Barrier(WORLD);
  double seconds = -MPI_Wtime();
  for (long run = 0; run < runs; run++) {
    turn++;
    if (leaves_writing_out) {
      seconds += MPI_Wtime();
      write_buffer(length);
      MPI_Barrier(WORLD);
      seconds -= MPI_Wtime();
    } else {
      write_buffer(length);
    }
    timed->run();
  }
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
  return seconds;
}

static void measure(const Case* timed, volatile long* line) {
  const long length = bytes * (timed->blocks > 0 ? timed->blocks : ranks);
  const int leaves_writing_out = line != NULL && bytes >= WRITE_UNTIMED;
  out = allocate(length);
  in = allocate(length);
  if (timed->open != NULL) {
    timed->open();
  }
  /* Finding the length of a batch also warms up. Crowded ranks leave a barrier far apart in time,
   * so their batches are longer. */
  const double batch_seconds = (line != NULL ? 1 : 10) * BATCH_SECONDS;
  long runs = 1;
  time_batch(timed, runs, length, leaves_writing_out);
  while (time_batch(timed, runs, length, leaves_writing_out) < batch_seconds) {
    runs *= 2;
  }
  double after = time_hop(line);
  for (double spent = 0; spent < CASE_SECONDS;) {
    const double before = after, seconds = time_batch(timed, runs, length, leaves_writing_out);
    after = time_hop(line);
    if (seconds < batch_seconds / 4) {
      runs *= 2; /* A stall misled the search. Many short batches would outvote all other rounds. */
      continue;
    }
    spent += seconds;
    if (spent >= CASE_SECONDS && timed->check != NULL) {
      require(timed->check(), timed->name);
    }
    if (rank == 0) {
      printf("figure %s:%ld %g %g %g\n", timed->name, bytes,
             seconds / runs / timed->operations * 1e6, before, after);
    }
  }
  MPI_Barrier(WORLD);
  if (timed->close != NULL) {
    timed->close();
  }
  free(out);
  free(in);
}

int run_timed(const char* name, long size, volatile long* line) {
  const MPI_Datatype types[] = {MPI_BYTE,   MPI_DOUBLE,          MPI_INT,      MPI_C_DOUBLE_COMPLEX,
                                MPI_INT8_T, MPI_C_FLOAT_COMPLEX, MPI_FLOAT_INT};
  const MPI_Op ops[] = {MPI_OP_NULL, MPI_SUM, MPI_SUM, MPI_SUM, MPI_MAX, MPI_PROD, MPI_MAXLOC};
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
    if (strcmp(name, cases[index].name) == 0) {
      bytes = size;
      element = cases[index].element;
      type = types[element];
      op = ops[element];
      make_tile(own_tile, rank, 0);
      for (int source = 0; source < ranks; source++) {
        make_tile(folded_tile, source, source > 0);
      }
      measure(&cases[index], line);
      return 1;
    }
  }
  return 0;
}
