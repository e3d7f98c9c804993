/* Stands in front of the program's allocator, and keeps a tree of its blocks. */
#define _GNU_SOURCE
#include "heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <malloc.h>
#define MINIMPI_NO_LAYER
#include <minimpi/layer.h>
#include <pthread.h>
#include <search.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "heap/next_allocator.h"

MINIMPI_MARK_FILE;

/* A sanitizer knows the blocks itself, and must not find them in our tree when it seeks leaks. */
__attribute__((weak)) size_t __sanitizer_get_allocated_size(const void* block); /* NOLINT */

/* To see past operator new takes microseconds. That is spent on the first blocks of all, on the
 * first of each size, and on long ones. */
enum { blocks_followed = 1000, followed_of_a_size = 32, long_block = 1 << 17, length_of_new = 128 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void* tree;
static _Atomic uint64_t blocks_made;
static uintptr_t operator_new;
static bool is_ready;

/* Set while we allocate for ourselves. */
PER_THREAD bool is_busy;
PER_THREAD int calls_in_mpi;

static void enter(void) {
  is_busy = true;
  pthread_mutex_lock(&mutex);
}

static void leave(void) {
  pthread_mutex_unlock(&mutex);
  is_busy = false;
}

__attribute__((constructor)) static void prepare(void) {
  free(malloc(1)); /* To find free() for the first time would lose the error of an earlier dlsym. */
  operator_new = (uintptr_t)dlsym(RTLD_DEFAULT, "_Znwm");
  dlerror();
  pthread_atfork(enter, leave, leave);
  is_ready = __sanitizer_get_allocated_size == NULL;
}

/* Blocks that overlap are equal. */
static int compare(const void* one, const void* other) {
  const struct minimpi_block* left = one;
  const struct minimpi_block* right = other;
  return left->end <= right->start ? -1 : right->end <= left->start;
}

static struct minimpi_block* find(uintptr_t start, uintptr_t end) {
  const struct minimpi_block sought = {.start = start, .end = end};
  struct minimpi_block** node = tfind(&sought, &tree, compare);
  return node != NULL ? *node : NULL;
}

/* How many blocks start at addresses like this one. It spares most of MPI's own frees a search. */
static _Atomic uint32_t* count_like(uintptr_t start) {
  static _Atomic uint32_t counts[16381];
  return &counts[start / 16 % 16381];
}

static size_t size_of(const struct minimpi_block* block) {
  return offsetof(struct minimpi_block, callers) + block->depth * sizeof(void*);
}

static void erase(struct minimpi_block* block) {
  if (block != NULL) {
    --*count_like(block->start);
    tdelete(block, &tree, compare);
    free(block);
  }
}

static void forget(void* memory) {
  if (is_ready && !is_busy && *count_like((uintptr_t)memory) > 0) {
    enter();
    erase(find((uintptr_t)memory, (uintptr_t)memory + 1));
    leave();
  }
}

static bool is_worth_following(uint64_t serial, size_t bytes) {
  static _Atomic uint64_t seen_by_size[1021];
  return ++seen_by_size[bytes % 1021] <= followed_of_a_size || serial <= blocks_followed ||
         bytes >= long_block;
}

/* `is_for_mpi` says that MPI_Alloc_mem may be the caller. */
static void* note(void* memory, size_t bytes, void* caller, bool is_for_mpi) {
  if (!is_ready || is_busy || memory == NULL || bytes == 0 || (calls_in_mpi > 0 && !is_for_mpi)) {
    return memory;
  }
  const uintptr_t start = (uintptr_t)memory;
  struct minimpi_block made = {start, start + bytes, ++blocks_made, 1, {caller}};
  is_busy = true;
  if ((calls_in_mpi > 0 || (uintptr_t)caller - operator_new < length_of_new) &&
      is_worth_following(made.serial, bytes)) {
    made.depth = backtrace(made.callers, sizeof made.callers / sizeof(void*));
  }
  enter();
  struct minimpi_block* block = malloc(size_of(&made));
  if (block != NULL) {
    memcpy(block, &made, size_of(&made));
    ++*count_like(start);
    /* What is in the way was freed by a function that we do not know. */
    struct minimpi_block** node = NULL;
    while ((node = tsearch(block, &tree, compare)) != NULL && *node != block) {
      erase(*node);
    }
  }
  leave();
  return memory;
}

#define NOTE(memory, bytes) note(memory, bytes, __builtin_return_address(0), false)

void* malloc(size_t size) {
  FIND_NEXT(malloc, NULL)
  return NOTE(next(size), size);
}

void* calloc(size_t nmemb, size_t size) {
  FIND_NEXT(calloc, NULL)
  return NOTE(next(nmemb, size), nmemb * size);
}

void* realloc(void* ptr, size_t size) {
  FIND_NEXT(realloc, NULL)
  forget(ptr);
  return NOTE(next(ptr, size), size);
}

void* aligned_alloc(size_t alignment, size_t size) {
  FIND_NEXT(aligned_alloc, NULL)
  return NOTE(next(alignment, size), size);
}

void* memalign(size_t alignment, size_t size) {
  FIND_NEXT(memalign, NULL)
  return NOTE(next(alignment, size), size);
}

int posix_memalign(void** memptr, size_t alignment, size_t size) {
  FIND_NEXT(posix_memalign, ENOMEM)
  const int code = next(memptr, alignment, size);
  note(code == 0 ? *memptr : NULL, size, __builtin_return_address(0), true);
  return code;
}

void free(void* ptr) {
  FIND_NEXT(free, )
  forget(ptr);
  next(ptr);
}

/* A program that asks may use all of it. */
size_t malloc_usable_size(void* ptr) {
  FIND_NEXT(malloc_usable_size, 0)
  const size_t bytes = next(ptr);
  if (is_ready && !is_busy) {
    enter();
    struct minimpi_block* block = find((uintptr_t)ptr, (uintptr_t)ptr + 1);
    if (block != NULL) {
      block->end = block->start + bytes;
    }
    leave();
  }
  return bytes;
}

bool minimpi_find_block(uintptr_t address, struct minimpi_block* block) {
  enter();
  const struct minimpi_block* found = find(address, address + 1);
  if (found != NULL) {
    memcpy(block, found, size_of(found));
  }
  leave();
  return found != NULL;
}

void minimpi_count_calls_in_mpi(int change) {
  calls_in_mpi += change;
}
