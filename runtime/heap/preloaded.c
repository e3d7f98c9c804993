/* Stands in front of the C library's allocator under --shared-heap. Once MPI has started, long
 * allocations come from the shared heap. All else is passed on. */
#define _GNU_SOURCE
#include "preloaded.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "next_allocator.h"

/* A block starts on a page, which is at least this long. */
enum { shortest_shared = 64 << 10, block_alignment = 4096 };

static const struct minimpi_heap_calls* _Atomic heap;
PER_THREAD bool was_asked;

__attribute__((constructor)) static void prepare(void) {
  free(malloc(1)); /* To find free() for the first time would lose the error of an earlier dlsym. */
}

/* Null if it is for the C library. */
static void* try_shared(size_t size, size_t alignment, bool is_zeroed) {
  if (size < shortest_shared || alignment > block_alignment) {
    return NULL;
  }
  if (heap == NULL) {
    was_asked = true;
    return NULL;
  }
  const int earlier_error = errno;
  void* memory = heap->allocate((int64_t)size, is_zeroed);
  errno = earlier_error;
  return memory;
}

static bool may_be_shared(const void* memory) {
  return (uintptr_t)memory % block_alignment == 0 && memory != NULL && heap != NULL;
}

void* malloc(size_t size) {
  FIND_NEXT(malloc, NULL)
  void* memory = try_shared(size, 1, false);
  return memory != NULL ? memory : next(size);
}

void* calloc(size_t nmemb, size_t size) {
  FIND_NEXT(calloc, NULL)
  size_t bytes = 0;
  void* memory = __builtin_mul_overflow(nmemb, size, &bytes) ? NULL : try_shared(bytes, 1, true);
  return memory != NULL ? memory : next(nmemb, size);
}

void* aligned_alloc(size_t alignment, size_t size) {
  FIND_NEXT(aligned_alloc, NULL)
  void* memory = try_shared(size, alignment, false);
  return memory != NULL ? memory : next(alignment, size);
}

void* memalign(size_t alignment, size_t size) {
  FIND_NEXT(memalign, NULL)
  void* memory = try_shared(size, alignment, false);
  return memory != NULL ? memory : next(alignment, size);
}

int posix_memalign(void** memptr, size_t alignment, size_t size) {
  FIND_NEXT(posix_memalign, ENOMEM)
  const bool is_valid = alignment >= sizeof(void*) && block_alignment % alignment == 0;
  void* memory = is_valid ? try_shared(size, alignment, false) : NULL;
  if (memory == NULL) {
    return next(memptr, alignment, size);
  }
  *memptr = memory;
  return 0;
}

void free(void* ptr) {
  FIND_NEXT(free, )
  if (!may_be_shared(ptr) || !heap->free(ptr)) {
    next(ptr);
  }
}

size_t malloc_usable_size(void* ptr) {
  FIND_NEXT(malloc_usable_size, 0)
  const size_t room = may_be_shared(ptr) ? heap->length_of(ptr) : 0;
  return room > 0 ? room : next(ptr);
}

void* realloc(void* ptr, size_t size) {
  FIND_NEXT(realloc, NULL)
  if (ptr == NULL) {
    return malloc(size);
  }
  const size_t shared_room = may_be_shared(ptr) ? heap->length_of(ptr) : 0;
  if (size <= shared_room && size > shared_room / 2) {
    return ptr;
  }
  /* With room to grow, a buffer that grows by steps is copied only a few times. */
  const size_t room = malloc_usable_size(ptr);
  void* moved = size < shortest_shared || size > PTRDIFF_MAX
                    ? NULL
                    : try_shared(size + (size > room ? room / 2 : 0), 1, false);
  if (moved == NULL && shared_room == 0) {
    return next(ptr, size);
  }
  if (moved == NULL && size > 0 && (moved = malloc(size)) == NULL) {
    return NULL;
  }
  if (size > 0) {
    memcpy(moved, ptr, size < room ? size : room);
  }
  free(ptr);
  return moved;
}

/* Pages that a program gives up must read as zeros afterwards. Shared ones need other advice. */
int madvise(void* addr, size_t len, int advice) {
  FIND_NEXT(madvise, -1)
  const bool is_given_up = advice == MADV_DONTNEED || advice == MADV_FREE;
  return next(addr, len,
              is_given_up && heap != NULL && heap->holds(addr, (int64_t)len) ? MADV_REMOVE : advice);
}

/* Whether the heap was open when this thread began to fork. */
PER_THREAD bool is_heap_forking;

static void before_fork(void) {
  is_heap_forking = heap != NULL;
  if (is_heap_forking) {
    heap->before_fork();
  }
}

static void after_fork_in_parent(void) {
  if (is_heap_forking) {
    heap->after_fork_in_parent();
  }
}

static void after_fork_in_child(void) {
  if (is_heap_forking) {
    heap->after_fork_in_child();
  }
}

/* What pthread_atfork calls. Other handlers may use the heap, so ours must be the last to run before
 * a fork and the first after it. That takes being the first to register. */
int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void), void* owner) {
  FIND_NEXT(__register_atfork, ENOMEM)
  static atomic_flag has_ours = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&has_ours)) {
    next(before_fork, after_fork_in_parent, after_fork_in_child, NULL);
  }
  return next(before, parent, child, owner);
}

/* The library after this one that has the function. */
static void* next_home_of(const char* name) {
  Dl_info found = {0};
  dladdr(dlsym(RTLD_NEXT, name), &found);
  return found.dli_fbase;
}

bool minimpi_allocate_from(const struct minimpi_heap_calls* calls) {
  /* An allocator that comes before us keeps this call to itself. */
  void* (*volatile first_malloc)(size_t) = malloc;
  was_asked = false;
  free(first_malloc(shortest_shared));
  /* One that comes after us has more ways to free than we stand in front of. */
  if (was_asked && next_home_of("malloc") == next_home_of("gnu_get_libc_version")) {
    __register_atfork(NULL, NULL, NULL, NULL);
    heap = calls;
  }
  return heap != NULL;
}
