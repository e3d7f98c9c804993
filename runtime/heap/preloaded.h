/* What libminimpi_shared_heap offers; see preloaded.c. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As in blocks.hpp. */
struct minimpi_heap_calls {
  void* (*allocate)(int64_t bytes, bool is_zeroed);
  bool (*free)(void* start);
  int64_t (*length_of)(const void* start);
  bool (*holds)(const void* address, int64_t bytes);
  void (*before_fork)(void);
  void (*after_fork_in_parent)(void);
  void (*after_fork_in_child)(void);
};

/* From now on, long allocations come from there, and forks are announced. False beside another allocator. */
__attribute__((weak, visibility("default"))) bool minimpi_allocate_from(
    const struct minimpi_heap_calls* calls);

#ifdef __cplusplus
}
#endif
