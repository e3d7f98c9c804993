/* What libminimpi_heap offers. The launcher preloads it under --check; see heap.c. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct minimpi_block {
  uintptr_t start;
  uintptr_t end;
  /* Tells it from a later block in the same place. Never 0. */
  uint64_t serial;
  /* The return addresses of the allocating call, innermost first. */
  int depth;
  void* callers[12]; /* NOLINT(*-c-arrays) */
};

/* Fills in the block that holds the address, if there is one. */
__attribute__((weak, visibility("default"))) bool minimpi_find_block(uintptr_t address,
                                                                     struct minimpi_block* block);

/* Between a change of +1 and one of -1 this thread is in MPI, whose own objects need no record. */
__attribute__((weak, visibility("default"))) void minimpi_count_calls_in_mpi(int change);

#ifdef __cplusplus
}
#endif
