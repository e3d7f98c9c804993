/* Mistakes with the program's own memory, on two ranks. `memory MODE wrong` makes the mistake, and
 * `memory MODE right` makes the same calls without it. */
#include <math.h>
#include <pthread.h>
#include <ucontext.h>

#include "launcher/modes.h"

enum { many = 4000 };

static int is_wrong;
static int sent[2 * many], received[2 * many];
static int* exposed;
static MPI_Request request;
static MPI_Win window;
static volatile int sink;

static void await(void) {
  MPI_Wait(&request, MPI_STATUS_IGNORE); /* the wait */
}

/* Writes the element while the request is pending, or after it. */
static void write_around_wait(int* element) {
  if (!is_wrong) {
    await();
  }
  *element = 77; /* the store */
  await();
}

static void use_in_flight(void) {
  const int other = 1 - rank;
  if (is_mode("flight-receive") || is_mode("flight-read")) {
    MPI_Irecv(received, 4, MPI_INT, other, 0, WORLD, &request); /* pending receive */
    sink = received[is_wrong && is_mode("flight-read") ? 3 : 4]; /* the load */
    received[is_wrong && is_mode("flight-receive") ? 3 : 4] = 1;
    MPI_Barrier(WORLD);
    MPI_Send(sent, 4, MPI_INT, other, 0, WORLD);
    await();
  } else if (is_mode("flight-operand") || is_mode("flight-result")) {
    MPI_Iallreduce(sent, received, 4, MPI_INT, MPI_SUM, WORLD, &request); /* pending sum */
    write_around_wait(is_mode("flight-operand") ? sent : received);
  } else if (is_mode("flight-persistent")) {
    MPI_Bcast_init(sent, 4, MPI_INT, 0, WORLD, MPI_INFO_NULL, &request); /* persistent */
    sent[0] = 5;
    MPI_Start(&request);
    write_around_wait(sent);
    MPI_Request_free(&request);
  } else if (is_mode("flight-partition")) {
    if (rank == 0) {
      MPI_Psend_init(sent, 2, 2, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request); /* in parts */
      MPI_Start(&request);
      MPI_Pready(0, request);
      sent[is_wrong ? 1 : 2] = 1;
      MPI_Pready(1, request);
    } else {
      MPI_Precv_init(received, 2, 2, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
      MPI_Start(&request);
    }
    await();
    MPI_Request_free(&request);
  } else if (is_mode("flight-file")) {
    MPI_File file;
    MPI_File_open(WORLD, "memory.data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_iwrite_at(file, 16 * rank, sent, 4, MPI_INT, &request); /* pending write */
    write_around_wait(sent);
    MPI_File_read_all_begin(file, received, 4, MPI_INT); /* split read */
    received[is_wrong ? 0 : 4] += 1;
    MPI_File_read_all_end(file, received, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
  } else if (is_mode("flight-pieces")) {
    MPI_Datatype evens;
    MPI_Type_vector(many, 1, 2, MPI_INT, &evens);
    MPI_Type_commit(&evens);
    MPI_Ibcast(sent, 1, evens, 0, WORLD, &request); /* even elements */
    MPI_Bcast(&sent[2 * many - 1 - is_wrong], 1, MPI_INT, 1, WORLD); /* last element */
    await();
    MPI_Type_free(&evens);
  }
}

/* The string functions meet a pending receive in the second half of the text, or keep to the first. */
static void use_strings(void) {
  enum { half = 32 };
  static char text[2 * half], other[half];
  char* const word = text + (is_wrong ? half : 0);
  const char* const name = is_wrong ? "wrong" : "right";
  MPI_Irecv(text + half, half, MPI_CHAR, 1 - rank, 0, WORLD, &request); /* pending text */
  if (is_mode("string-print")) {
    fputs(word, stdout); /* the printing */
  } else if (is_mode("string-append")) {
    MPI_Request start_sent;
    strcpy(other, "ab");
    MPI_Isend(other, 2 + is_wrong, MPI_CHAR, 1 - rank, 1, WORLD, &start_sent); /* pending start */
    strcat(other, name); /* the appending */
    MPI_Recv(text, half, MPI_CHAR, 1 - rank, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&start_sent, MPI_STATUS_IGNORE);
  } else if (is_mode("string-copy")) {
    strcpy(word, name); /* the copying */
  } else if (is_mode("string-constant")) {
    strcpy(word, "hello"); /* the greeting */
  } else if (is_mode("string-length")) {
    sink = (int)strlen(word); /* the measuring */
  } else {
    sink = strcmp(word, name); /* the comparing */
  }
  MPI_Barrier(WORLD);
  MPI_Send(other, half, MPI_CHAR, 1 - rank, 0, WORLD);
  await();
}

static void put(int place) {
  MPI_Put(sent, 1, MPI_INT, 1, place, 1, MPI_INT, window); /* the put */
}

static void put_under_lock(int lock_type) {
  MPI_Win_lock(lock_type, 1, 0, window);
  put(0);
  MPI_Win_unlock(1, window);
}

/* Rank 0 puts, then signals. Rank 1 loads, and heeds the signal before that or after. */
static void load_after_signal(void) {
  int flag = 1;
  if (rank == 0) {
    put_under_lock(MPI_LOCK_SHARED);
  }
  sink = rank == 1 && is_wrong ? exposed[0] : 0; /* early load */
  if (is_mode("window-message") && rank == 0) {
    MPI_Send(&flag, 1, MPI_INT, 1, 0, WORLD);
  } else if (is_mode("window-message")) {
    MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
    sink = exposed[0];
    MPI_Recv(&flag, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  } else if (is_mode("window-ssend")) {
    rank == 0 ? MPI_Recv(&flag, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE)
              : MPI_Ssend(&flag, 1, MPI_INT, 0, 0, WORLD);
  } else {
    MPI_Win_lock_all(0, window);
    for (int seen = 0; !seen; seen |= rank == 0) {
      MPI_Fetch_and_op(&flag, &seen, MPI_INT, 1, 1, rank == 0 ? MPI_SUM : MPI_NO_OP, window);
      MPI_Win_flush(1, window);
    }
    MPI_Win_unlock_all(window);
  }
  sink = exposed[0];
}

/* As in a queue of locks: rank 1 resets what it has seen, while rank 0 has yet to flush. */
static void store_after_fetch(void) {
  const int one = 1;
  MPI_Win_lock_all(0, window);
  if (rank == 0) {
    MPI_Accumulate(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_REPLACE, window); /* the signal */
  }
  for (int seen = rank == 0 || is_wrong; !seen; MPI_Win_flush(1, window)) {
    MPI_Fetch_and_op(NULL, &seen, MPI_INT, 1, 0, MPI_NO_OP, window);
  }
  if (rank == 0) { /* Neither tells rank 1 that the signal has landed. */
    int old;
    MPI_Fetch_and_op(&one, &old, MPI_INT, 0, 1, MPI_SUM, window);
    MPI_Win_flush(0, window);
  }
  MPI_Barrier(WORLD);
  exposed[0] = 0; /* the reset */
  MPI_Barrier(WORLD);
  MPI_Win_unlock_all(window);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int is_fetched;

static void* fetch_into_window(void* unused) {
  MPI_Win_lock(MPI_LOCK_SHARED, 1 - rank, 0, window);
  MPI_Get(exposed, 1, MPI_INT, 1 - rank, 1, 1, MPI_INT, window); /* thread's get */
  MPI_Win_unlock(1 - rank, window);
  pthread_mutex_lock(&mutex);
  is_fetched = 1;
  pthread_mutex_unlock(&mutex);
  return unused;
}

static void await_fetch(void) {
  for (int seen = 0; !seen; sched_yield()) {
    pthread_mutex_lock(&mutex);
    seen = is_fetched;
    pthread_mutex_unlock(&mutex);
  }
}

static void use_threads(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, fetch_into_window, NULL);
  await_fetch();
  sink = exposed[0];
  pthread_join(thread, NULL);
#ifdef _OPENMP
  is_fetched = 0;
#pragma omp parallel for num_threads(2) schedule(static, 1)
  for (int turn = 0; turn < 2; ++turn) {
    if (turn == 1) {
      fetch_into_window(NULL);
      continue;
    }
    if (!is_wrong) {
      await_fetch();
    }
    sink = exposed[0]; /* thread's load */
  }
#pragma omp parallel sections num_threads(1)
  {
#pragma omp section
    fetch_into_window(NULL);
#pragma omp section
    sink = exposed[is_wrong ? 0 : 2]; /* section's load */
  }
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    {
#pragma omp task
      fetch_into_window(NULL);
#pragma omp taskwait
      sink = exposed[0];
    }
    sink = exposed[0];
  }
#endif
}

static void use_window(void) {
  (is_mode("window-shared") ? MPI_Win_allocate_shared : MPI_Win_allocate)(
      4 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &exposed, &window);
  memset(exposed, 0, 4 * sizeof(int));
  MPI_Barrier(WORLD);
  if (is_mode("window-locks")) {
    put_under_lock(is_wrong ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE);
  } else if (is_mode("window-flush") && rank == 0) {
    MPI_Win_lock_all(0, window);
    put(0);
    is_wrong ? MPI_Win_flush_local(1, window) : MPI_Win_flush(1, window);
    MPI_Get(received, 1, MPI_INT, 1, 0, 1, MPI_INT, window); /* the get */
    MPI_Win_unlock_all(window);
  } else if (is_mode("window-types")) {
    MPI_Datatype type = is_wrong && rank == 1 ? MPI_FLOAT : MPI_INT;
    MPI_Win_fence(0, window);
    MPI_Accumulate(rank ? (void*)received : sent, 1, type, 1, 0, 1, type, MPI_SUM, window); /* add */
    MPI_Win_fence(0, window);
  } else if (is_mode("window-origin")) {
    MPI_Win_fence(0, window);
    rank == 0 ? put(!is_wrong)
              : (void)MPI_Get(exposed, 1, MPI_INT, 0, 2, 1, MPI_INT, window); /* get into window */
    MPI_Win_fence(0, window);
  } else if (is_mode("window-epoch")) {
    MPI_Win_fence(is_wrong ? 0 : MPI_MODE_NOSUCCEED, window); /* opening fence */
    put_under_lock(MPI_LOCK_EXCLUSIVE);
    MPI_Win_fence(0, window);
  } else if (is_mode("window-shared")) {
    int* first = exposed - 4 * rank;
    first[is_wrong ? 0 : rank] = 1; /* shared store */
    MPI_Barrier(WORLD);
    sink = first[1 - rank];
  } else if (is_mode("window-threads")) {
    use_threads();
  } else if (is_mode("window-fetched")) {
    store_after_fetch();
  } else if (!is_mode("window-flush")) {
    load_after_signal();
  }
  MPI_Win_free(&window);
}

static void use_heap(void) {
  int* block = calloc(is_wrong ? 4 : 8, sizeof(int)); /* the allocation */
  if (is_mode("heap-gather")) {
    MPI_Gather(sent, 4, MPI_INT, block, 4, MPI_INT, 0, WORLD); /* the gather */
  } else if (is_mode("heap-pack")) {
    int position = sizeof(int);
    MPI_Pack(sent, 3, MPI_INT, block, 100, &position, WORLD);
    MPI_Pack(sent, 1, MPI_INT, block, 100, &position, WORLD); /* the packing */
  } else if (is_mode("heap-unpack")) {
    MPI_Aint position = 0;
    MPI_Unpack_external("external32", block, 100, &position, received, 4, MPI_INT);
    MPI_Unpack_external("external32", block, 100, &position, received, 1, MPI_INT); /* unpacking */
  } else if (is_mode("heap-beyond")) {
    MPI_Bcast(block + 4, 4, MPI_INT, 0, WORLD); /* one row more */
  } else if (is_mode("heap-before")) {
    MPI_Bcast(block - is_wrong, 4, MPI_INT, 0, WORLD); /* one too early */
  } else if (is_mode("heap-window")) {
    MPI_Win_create(block, 8 * sizeof(int), 1, MPI_INFO_NULL, WORLD, &window); /* the window */
    MPI_Win_free(&window);
  } else if (is_mode("heap-attached")) {
    int bytes = 8 * sizeof(int);
    void* detached = NULL;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, bytes);
    MPI_Buffer_detach(&detached, &bytes);
    MPI_Comm_attach_buffer(WORLD, block, 8 * sizeof(int)); /* the attaching */
    MPI_Comm_detach_buffer(WORLD, &detached, &bytes);
  } else if (is_mode("heap-long")) {
    int* half = malloc((is_wrong ? 1 : 2) * 10 * many * sizeof(int));
    int* whole = calloc(20 * many, sizeof(int));
    MPI_Irecv(half, 20 * many, MPI_INT, 1 - rank, 0, WORLD, &request); /* long receive */
    MPI_Send(whole, 20 * many, MPI_INT, 1 - rank, 0, WORLD);
    await();
    free(whole);
    free(half);
  } else {
    MPI_Ibcast(block, 4, MPI_INT, 0, MPI_COMM_SELF, &request); /* soon freed */
    if (is_wrong) {
      free(block);
      block = NULL;
    }
    await();
  }
  free(block);
}

/* Only element 0 is set, unless it is right. */
static void use_undefined(void) {
  const int lengths[] = {2, 100, 10 * many};
  /* Often enough for slots and cells to be used again. */
  for (int turn = 0; turn < 300; ++turn) {
    const int length = lengths[turn == 0 ? 2 : turn % 2];
    int* data = malloc(length * sizeof(int));
    data[0] = rank == 0 ? 1 : 0;
    MPI_Bcast(data, length, MPI_INT, 0, WORLD);
    if (rank == 1 && data[is_wrong] == 123) { /* the use */
      puts("");
    }
    MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, WORLD);
    sink = data[0] == 2 ? 0 : puts("");
    free(data);
  }
}

static void reduce_nan(void) {
  double values[3] = {0, 0, is_wrong && rank > 0 ? NAN : INFINITY};
  MPI_Bcast(values, 1, MPI_DOUBLE, 0, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_DOUBLE, MPI_SUM, WORLD); /* first sum */
  MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_DOUBLE, MPI_SUM, WORLD);
}

static ucontext_t contexts[2];

static void start_in_fibre(void) {
  int local = 0;
  MPI_Ibcast(&local, 1, MPI_INT, 0, WORLD, &request);
  setcontext(&contexts[1]);
}

/* Two user-level threads with their stacks in this frame. The upper waits for the lower's request. */
static void use_fibres(void) {
  static ucontext_t back;
  char stacks[2][1 << 18];
  for (int index = 0; index < 2; ++index) {
    getcontext(&contexts[index]);
    contexts[index].uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = sizeof stacks[0]};
    contexts[index].uc_link = &back;
    makecontext(&contexts[index], index == 0 ? start_in_fibre : await, 0);
  }
  swapcontext(&back, &contexts[0]);
}

int main(int argc, char** argv) {
  mode = argv[1];
  is_wrong = strcmp(argv[argc - 1], "wrong") == 0;
  start(is_mode("window-threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
  if (strstr(mode, "flight") != NULL) {
    use_in_flight();
  } else if (strstr(mode, "window-") == mode) {
    use_window();
  } else if (strstr(mode, "heap") != NULL) {
    use_heap();
  } else if (strstr(mode, "string") != NULL) {
    use_strings();
  } else if (is_mode("undefined")) {
    use_undefined();
  } else if (is_mode("nan")) {
    reduce_nan();
  } else {
    use_fibres();
  }
  MPI_Finalize();
  return 0;
}
