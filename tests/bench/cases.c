/* What the timed cases call, and how their results are checked. */
#include "cases.h"

#include <complex.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

/* Buffers repeat a tile whose length is no power of two, so that misplaced pieces show. */
enum { TILE = 16 * 255, WINDOW = 64, STRIDE = 4, FILE_BLOCK = 1024, ACCESSES = 1024 };
enum { MOST_RANKS = 128 };

typedef struct {
  float value;
  int index;
} Pair;

static const size_t element_size[] = {1, 8, sizeof(int), 16, 1, 8, sizeof(Pair)};

long bytes, turn;
char *out, *in;
static _Alignas(64) char own_tile[TILE], folded_tile[TILE];
static Element element;
static MPI_Datatype type;
static MPI_Op op;
/* For the calls that take them: a block for each rank, in items. */
static int counts[MOST_RANKS], starts[MOST_RANKS];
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

void write_buffer(long length) {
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

/* Whether `got` is what lies at `offset` in the reduction of all buffers. */
static int is_folded(const char* got, long offset) {
  for (long i = 0; i < bytes; i++) {
    if (got[i] != folded_tile[(offset + i) % TILE]) {
      return 0;
    }
  }
  return 1;
}

static int check_allreduce(void) {
  return is_folded(out, 0);
}

static int root(void) {
  return (int)(turn % ranks);
}

static void reduce(void) {
  MPI_Reduce(out, in, (int)bytes / 8, type, op, root(), WORLD);
}
static int check_reduce(void) {
  return rank != root() || is_folded(in, 0);
}

static void reduce_scatter(void) {
  MPI_Reduce_scatter(out, in, counts, type, op, WORLD);
}
static int check_reduce_scatter(void) {
  return is_folded(in, rank * bytes);
}

static void scan(void) {
  MPI_Scan(out, in, (int)bytes / 8, type, op, WORLD);
}
static int check_scan(void) {
  return rank < ranks - 1 || is_folded(in, 0);
}

static void iallreduce(void) {
  MPI_Request request;
  MPI_Iallreduce(out, in, (int)bytes / 8, type, op, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}
static int check_total(void) {
  return is_folded(in, 0);
}

static void add(void* left, void* right, int* count, MPI_Datatype* of) {
  (void)of;
  for (int i = 0; i < *count; i++) {
    ((double*)right)[i] += ((double*)left)[i];
  }
}
static void open_user_op(void) {
  MPI_Op_create(add, 1, &op);
}
static void close_user_op(void) {
  MPI_Op_free(&op);
}
static void user_op(void) {
  MPI_Allreduce(out, in, (int)bytes / 8, type, op, WORLD);
}

static void barrier(void) {
  MPI_Barrier(WORLD);
}

static void broadcast(void) {
  MPI_Bcast(out, (int)bytes, MPI_BYTE, root(), WORLD);
}
static int check_broadcast(void) {
  return is_from(out, bytes, root(), 0);
}

static void alltoall(void) {
  MPI_Alltoall(out, (int)bytes, MPI_BYTE, in, (int)bytes, MPI_BYTE, WORLD);
}

static void alltoallv(void) {
  MPI_Alltoallv(out, counts, starts, MPI_BYTE, in, counts, starts, MPI_BYTE, WORLD);
}

static int is_from_each(long offset) {
  int is_right = 1;
  for (int source = 0; source < ranks; source++) {
    is_right &= is_from(in + source * bytes, bytes, source, offset);
  }
  return is_right;
}
static int check_alltoall(void) {
  return is_from_each(rank * bytes);
}

static void allgather(void) {
  MPI_Allgather(out, (int)bytes, MPI_BYTE, in, (int)bytes, MPI_BYTE, WORLD);
}
static int check_allgather(void) {
  return is_from_each(0);
}

static void gatherv(void) {
  MPI_Gatherv(out, (int)bytes, MPI_BYTE, in, counts, starts, MPI_BYTE, root(), WORLD);
}
static int check_gatherv(void) {
  return rank != root() || is_from_each(0);
}

static void scatter(void) {
  MPI_Scatter(out, (int)bytes, MPI_BYTE, in, (int)bytes, MPI_BYTE, root(), WORLD);
}
static int check_scatter(void) {
  return is_from(in, bytes, root(), rank * bytes);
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

static void pingping(void) {
  MPI_Request request;
  MPI_Isend(out, (int)bytes, MPI_BYTE, 1 - rank, 0, WORLD, &request);
  MPI_Recv(in, (int)bytes, MPI_BYTE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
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

/* ---- Windows on the program's own memory: each rank locks the other's ---- */

static void open_own_window(void) {
  exposed = allocate(2 * ACCESSES * 8 + bytes);
  memcpy(exposed + ACCESSES * 8, out, bytes == 8 ? ACCESSES * 8 : 0);
  MPI_Win_create(exposed, 2 * ACCESSES * 8 + bytes, 8, MPI_INFO_NULL, WORLD, &window);
  additions = 0;
}

static void close_own_window(void) {
  MPI_Win_free(&window);
  free(exposed);
}

static void many_puts(void) {
  MPI_Win_lock(MPI_LOCK_SHARED, 1 - rank, 0, window);
  for (int i = 0; i < ACCESSES; i++) {
    MPI_Put(out + 8 * i, 8, MPI_BYTE, 1 - rank, i, 8, MPI_BYTE, window);
  }
  MPI_Win_unlock(1 - rank, window);
}
static int check_many_puts(void) {
  return is_from(exposed, ACCESSES * 8, 1 - rank, 0);
}

static void many_gets(void) {
  MPI_Win_lock(MPI_LOCK_SHARED, 1 - rank, 0, window);
  for (int i = 0; i < ACCESSES; i++) {
    MPI_Get(in + 8 * i, 8, MPI_BYTE, 1 - rank, ACCESSES + i, 8, MPI_BYTE, window);
  }
  MPI_Win_unlock(1 - rank, window);
}
static int check_many_gets(void) {
  return is_from(in, ACCESSES * 8, 1 - rank, 0);
}

static void accumulate(void) {
  MPI_Win_lock(MPI_LOCK_SHARED, 1 - rank, 0, window);
  MPI_Accumulate(out, (int)bytes / 8, type, 1 - rank, 0, (int)bytes / 8, type, op, window);
  MPI_Win_unlock(1 - rank, window);
  additions++;
}
static int check_accumulate(void) {
  int is_right = 1;
  for (long i = 0; i < bytes / 8; i++) {
    is_right &= ((double*)exposed)[i] == (double)additions * value_of(1 - rank, i % (TILE / 8));
  }
  return is_right;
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

static const Case cases[] = {
    {"allreduce", allreduce, check_allreduce, 1, 1, DOUBLES, NULL, NULL},
    {"sum-int", allreduce, check_allreduce, 1, 1, INTS, NULL, NULL},
    {"sum-complex", allreduce, check_allreduce, 1, 1, DOUBLE_COMPLEXES, NULL, NULL},
    {"max-int8", allreduce, check_allreduce, 1, 1, INT8S, NULL, NULL},
    {"product-complex", allreduce, check_allreduce, 1, 1, FLOAT_COMPLEXES, NULL, NULL},
    {"maxloc", allreduce, check_allreduce, 1, 1, PAIRS, NULL, NULL},
    {"reduce", reduce, check_reduce, 1, 1, DOUBLES, NULL, NULL},
    {"reduce-scatter", reduce_scatter, check_reduce_scatter, 0, 1, DOUBLES, NULL, NULL},
    {"scan", scan, check_scan, 1, 1, DOUBLES, NULL, NULL},
    {"iallreduce", iallreduce, check_total, 1, 1, DOUBLES, NULL, NULL},
    {"user-op", user_op, check_total, 1, 1, DOUBLES, open_user_op, close_user_op},
    {"allgather", allgather, check_allgather, 0, 1, BYTES, NULL, NULL},
    {"gatherv", gatherv, check_gatherv, 0, 1, BYTES, NULL, NULL},
    {"scatter", scatter, check_scatter, 0, 1, BYTES, NULL, NULL},
    {"alltoallv", alltoallv, check_alltoall, 0, 1, BYTES, NULL, NULL},
    {"pingping", pingping, check_pingpong, 1, 1, BYTES, NULL, NULL},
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
    {"puts", many_puts, check_many_puts, ACCESSES, ACCESSES, BYTES, open_own_window,
     close_own_window},
    {"gets", many_gets, check_many_gets, ACCESSES, ACCESSES, BYTES, open_own_window,
     close_own_window},
    {"accumulate", accumulate, check_accumulate, 1, 1, DOUBLES, open_own_window, close_own_window},
    {"write-all", write_all, check_write_all, 1, 1, BYTES, open_file, close_file},
};

const Case* prepare_case(const char* name, long size) {
  const MPI_Datatype types[] = {MPI_BYTE,   MPI_DOUBLE,          MPI_INT,      MPI_C_DOUBLE_COMPLEX,
                                MPI_INT8_T, MPI_C_FLOAT_COMPLEX, MPI_FLOAT_INT};
  const MPI_Op ops[] = {MPI_OP_NULL, MPI_SUM, MPI_SUM, MPI_SUM, MPI_MAX, MPI_PROD, MPI_MAXLOC};
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
    if (strcmp(name, cases[index].name) == 0) {
      bytes = size;
      element = cases[index].element;
      type = types[element];
      op = ops[element];
      for (int other = 0; other < ranks && other < MOST_RANKS; other++) {
        counts[other] = (int)(size / element_size[element]);
        starts[other] = other * counts[other];
      }
      make_tile(own_tile, rank, 0);
      for (int source = 0; source < ranks; source++) {
        make_tile(folded_tile, source, source > 0);
      }
      return &cases[index];
    }
  }
  return NULL;
}
