/* Loads and stores. */
#include "hooks.h"

/* Until the library has given its own, and for good over another MPI. */
static unsigned char no_filters[2 * minimpi_filter_bytes];
static const unsigned char* filters = no_filters;

void __tsan_init(void) {
  const unsigned char* given = minimpi_filters != NULL ? minimpi_filters() : NULL;
  filters = given != NULL ? given : no_filters;
}

/* Aligned, so that the usual way through is fetched in one piece. */
#define ACCESS(name, bytes, is_store)                                                   \
  __attribute__((aligned(32))) void __tsan_##name(void* address) {                      \
    const size_t place = minimpi_place_in_filter((uintptr_t)address);                   \
    if (__builtin_expect(filters[(is_store) * minimpi_filter_bytes + place] != 0, 0)) { \
      minimpi_touch(address, bytes, is_store, CALLER);                                  \
    }                                                                                   \
  }

#define ACCESSES(bytes)                       \
  ACCESS(read##bytes, bytes, false)           \
  ACCESS(write##bytes, bytes, true)           \
  ACCESS(unaligned_read##bytes, bytes, false) \
  ACCESS(unaligned_write##bytes, bytes, true)

ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)

void __tsan_read_range(void* address, size_t bytes) {
  touch(address, bytes, false, CALLER);
}

void __tsan_write_range(void* address, size_t bytes) {
  touch(address, bytes, true, CALLER);
}

/* Their arguments do not matter. */
void __tsan_func_entry(void) {}
void __tsan_func_exit(void) {}
void __tsan_vptr_read(void) {}
void __tsan_vptr_update(void) {}
void __tsan_ignore_thread_begin(void) {}
void __tsan_ignore_thread_end(void) {}

/* Newer versions of Clang call these in place of the C library's. */
#define COPY(name, reads, Source)                                       \
  void* __tsan_##name(void* to, Source from, size_t bytes) {            \
    touch((const void*)(word)from, (reads) ? bytes : 0, false, CALLER); \
    touch(to, bytes, true, CALLER);                                     \
    return __builtin_##name(to, from, bytes);                           \
  }

COPY(memcpy, true, const void*)
COPY(memmove, true, const void*)
COPY(memset, false, int)
