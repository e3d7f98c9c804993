/* allocations CASE: what a program may do with its heap. Each case must pass with any heap, and
 * prints whether its long blocks were shared. */
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/check.h"

enum { MIB = 1 << 20 };

static int is_shared(const void* address) {
  FILE* maps = fopen("/proc/self/maps", "r");
  char line[512];
  int found = 0;
  for (uintptr_t start, end; fgets(line, sizeof line, maps) != NULL;) {
    found |= sscanf(line, "%lx-%lx", &start, &end) == 2 && start <= (uintptr_t)address &&
             (uintptr_t)address < end && strstr(line, "minimpi (deleted)") != NULL;
  }
  fclose(maps);
  return found;
}

static void tell(const char* name, const void* memory) {
  if (rank == 0) {
    printf("%s %s\n", name, is_shared(memory) ? "shared" : "private");
  }
}

/* The memory that the job's segment takes. */
static long segment_mebibytes(void) {
  int descriptor = -1;
  struct stat file;
  CHECK(sscanf(getenv("MINIMPI_JOB"), "%*d %d", &descriptor) == 1 && fstat(descriptor, &file) == 0);
  return file.st_blocks * 512 / MIB;
}

static int is_all(const char* memory, size_t bytes, char value) {
  return bytes == 0 || (memory[0] == value && memcmp(memory, memory + 1, bytes - 1) == 0);
}

static char* filled(size_t bytes, char value) {
  char* memory;
  MPI_Alloc_mem(bytes, MPI_INFO_NULL, &memory);
  return memset(memory, value, bytes);
}

static void each_way(void) {
  void* aligned = NULL;
  CHECK(posix_memalign(&aligned, 64, MIB) == 0);
  const char* names[] = {"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "short"};
  char* blocks[] = {malloc(MIB), calloc(MIB, 1), realloc(malloc(9), MIB), aligned_alloc(256, MIB),
                    aligned,     malloc(100)};
  for (int way = 0; way < LENGTH(blocks); way++) {
    tell(names[way], blocks[way]);
    CHECK(malloc_usable_size(blocks[way]) >= (way + 1 < LENGTH(blocks) ? MIB : 100));
    free(blocks[way]);
  }
  char* given = filled(8, 1);
  tell("MPI_Alloc_mem", given);
  MPI_Free_mem(given);
}

/* Each block is full of its own byte, so two that overlap show. */
static void* churn(void* seed) {
  unsigned state = (uintptr_t)seed;
  char* blocks[40] = {0};
  size_t sizes[LENGTH(blocks)] = {0};
  for (int step = 0; step < 1000; step++) {
    const int at = rand_r(&state) % LENGTH(blocks);
    const size_t bytes = 1 + rand_r(&state) % (1000 << rand_r(&state) % 10);
    const char mark = (char)(at + 1 + LENGTH(blocks) * (uintptr_t)seed);
    CHECK(is_all(blocks[at], sizes[at], mark));
    if (rand_r(&state) % 2 == 0) {
      blocks[at] = realloc(blocks[at], bytes);
      CHECK(is_all(blocks[at], bytes < sizes[at] ? bytes : sizes[at], mark));
    } else {
      free(blocks[at]);
      blocks[at] = calloc(bytes, 1);
      CHECK(is_all(blocks[at], bytes, 0));
    }
    memset(blocks[at], mark, sizes[at] = bytes);
  }
  for (int at = 0; at < LENGTH(blocks); at++) {
    free(blocks[at]);
  }
  return NULL;
}

static void threads(void) {
  pthread_t others[2];
  for (uintptr_t index = 0; index < 2; index++) {
    pthread_create(&others[index], NULL, churn, (void*)(index + 1));
  }
  for (int round = 0; round < 50; round++) { /* Windows come from the same allocator. */
    char* base;
    MPI_Win window;
    MPI_Win_allocate(100000, 1, MPI_INFO_NULL, WORLD, &base, &window);
    memset(base, -1, 100000);
    MPI_Win_free(&window);
  }
  pthread_join(others[0], NULL);
  pthread_join(others[1], NULL);
}

static void forks(void) {
  char* blocks[] = {filled(MIB, 1), memset(malloc(MIB), 1, MIB)};
  char* untouched = malloc(256 * MIB);
  int parent_has_written[2], status;
  CHECK(pipe(parent_has_written) == 0);
  fflush(stdout);
  if (fork() == 0) {
    CHECK(read(parent_has_written[0], &status, 1) == 1);
    CHECK(is_all(blocks[0], MIB, 1) && is_all(blocks[1], MIB, 1) && !is_shared(blocks[0]));
    if (fork() == 0) {
      _exit(is_all(blocks[1], MIB, 1) ? 0 : 1);
    }
    CHECK(wait(&status) > 0 && status == 0);
    memset(blocks[0], 3, MIB);
    free(blocks[1]);
    memset(malloc(MIB), 3, MIB);
    _exit(0);
  }
  memset(blocks[0], 2, MIB);
  memset(blocks[1], 2, MIB);
  CHECK(write(parent_has_written[1], "", 1) == 1 && wait(&status) > 0 && status == 0);
  CHECK(is_all(blocks[0], MIB, 2) && is_all(blocks[1], MIB, 2) && segment_mebibytes() < 64);
  tell("forked", blocks[1]);
  MPI_Free_mem(blocks[0]);
  free(blocks[1]);
  free(untouched);
}

/* Handlers that are registered before MPI starts, as those of a library are. */
static char* of_handlers;

static void prepare_to_fork(void) {
  if (of_handlers != NULL) {
    free(memset(malloc(MIB), 1, MIB));
    of_handlers[0] = 'p';
  }
}

static void begin_as_child(void) {
  if (of_handlers != NULL) {
    of_handlers[1] = 'c';
  }
}

static void fork_handlers(void) {
  char* guarded = memset(aligned_alloc(4096, MIB), 1, MIB);
  CHECK(mprotect(guarded, sysconf(_SC_PAGESIZE), PROT_NONE) == 0);
  of_handlers = calloc(MIB, 1);
  int status;
  if (fork() == 0) {
    _exit(strcmp(of_handlers, "pc") == 0 && guarded[MIB - 1] == 1 ? 0 : 1);
  }
  CHECK(wait(&status) > 0 && status == 0 && strcmp(of_handlers, "p") == 0);
}

static void* allocate_while_cancelled(void* is_done) {
  pthread_cancel(pthread_self());
  free(memset(malloc(40 * MIB), 1, 8));
  *(volatile int*)is_done = 1;
  return NULL;
}

static void corners(void) {
  void* aligned = NULL;
  CHECK(posix_memalign(&aligned, 24, MIB) != 0);
  char* block = memset(aligned_alloc(4096, MIB), 1, MIB);
  volatile size_t too_long = SIZE_MAX;
  char* volatile same = block;
  CHECK(realloc(same, too_long) == NULL && is_all(block, MIB, 1));
  CHECK(madvise(block, MIB, MADV_DONTNEED) == 0 && is_all(block, MIB, 0));
  int is_done = 0;
  pthread_t other;
  pthread_create(&other, NULL, allocate_while_cancelled, &is_done);
  CHECK(pthread_join(other, NULL) == 0 && is_done);
}

static void* fork_here(void* unused) {
  if (fork() == 0) {
    _exit(0);
  }
  return unused;
}

static void heap_as_stack(void) {
  pthread_attr_t attributes;
  pthread_t other;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, aligned_alloc(4096, MIB), MIB);
  CHECK(pthread_create(&other, &attributes, fork_here, NULL) == 0);
  pthread_join(other, NULL);
}

static void returns(void) {
  char* blocks[12];
  for (int index = 0; index < LENGTH(blocks) && rank == 0; index++) {
    blocks[index] = filled((index > 0 ? 8 : 40) * MIB, 1);
  }
  const long full = segment_mebibytes();
  for (int index = 0; index < LENGTH(blocks) && rank == 0; index++) {
    MPI_Free_mem(blocks[index]);
  }
  CHECK(rank != 0 || (full >= 128 && segment_mebibytes() <= full - 96));
}

static void many(void) {
  static char* blocks[10000];
  for (int index = 0; index < LENGTH(blocks); index++) {
    blocks[index] = filled(index < 5000 ? 16 : 4096, (char)index);
  }
  CHECK(segment_mebibytes() < 20 * size);
  for (int index = 0; index < LENGTH(blocks); index++) {
    CHECK(is_all(blocks[index], 16, (char)index));
    MPI_Free_mem(blocks[index]);
  }
}

/* For a script that runs it several times. */
static void leaves(void) {
  MPI_Barrier(WORLD);
  CHECK(segment_mebibytes() < 16);
  MPI_Barrier(WORLD);
  tell("left", filled(16 * MIB, 1));
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {{"each_way", each_way}, {"threads", threads}, {"forks", forks},
               {"returns", returns},   {"many", many},       {"leaves", leaves},
               {"corners", corners},   {"fork_handlers", fork_handlers},
               {"heap_as_stack", heap_as_stack}};
  pthread_atfork(prepare_to_fork, NULL, begin_as_child);
  start_test();
  int index = 0;
  while (strcmp(cases[index].name, argv[argc - 1]) != 0) {
    CHECK(++index < LENGTH(cases));
  }
  cases[index].run();
  return MPI_Finalize();
}
