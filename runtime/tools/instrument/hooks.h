/* Between a program that was built with --check and the checker.
 *
 * The compiler is asked for ThreadSanitizer's instrumentation: a call before each load and store,
 * and in place of each atomic step. This folder answers those calls in the sanitizer's place. The
 * linker also leads calls of some library functions through it. It is linked into the program, and
 * does nothing over another MPI, which lacks the functions below. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/own_code.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MINIMPI_HOOK __attribute__((weak, visibility("default")))

/* Nearly all accesses are to memory that nobody watches. So there is a filter for loads and one for
 * stores: a byte for each stretch of memory, which is 0 if nothing in that stretch is watched. */
enum { minimpi_stretch_bits = 9, minimpi_filter_bytes = 1 << 22 };

static inline size_t minimpi_place_in_filter(uintptr_t address) {
  return (address >> minimpi_stretch_bits) & (minimpi_filter_bytes - 1);
}

/* The two filters, side by side. Null if memory is short. */
MINIMPI_HOOK const unsigned char* minimpi_filters(void);
/* `site` is the return address into the program. */
MINIMPI_HOOK void minimpi_touch(const void* address, size_t bytes, bool is_store, const void* site);

/* Threads order themselves by passing *gates*: a thread that has passed one follows all that came
 * to it before. All locks and atomics are one gate. That hides some races, and invents none. */
enum minimpi_gate {
  minimpi_locks,
  minimpi_fork,
  minimpi_join,
  minimpi_tasks,
  /* A thread may come to the next barrier before another has passed this one. */
  minimpi_even_barrier,
  minimpi_odd_barrier,
  minimpi_gate_count,
};

enum minimpi_step {
  minimpi_come,
  minimpi_pass,
  /* These take no gate; see shared/clocks.hpp. */
  minimpi_enter_strand,
  minimpi_leave_strand,
  minimpi_enter_side_strand,
  minimpi_leave_side_strand,
  minimpi_join_strands,
};

MINIMPI_HOOK void minimpi_order(enum minimpi_step step, enum minimpi_gate gate);

#ifdef __cplusplus
}
#else

static inline void order(enum minimpi_step step, enum minimpi_gate gate) {
  if (minimpi_order != NULL) {
    minimpi_order(step, gate);
  }
}

static inline void touch(const void* address, size_t bytes, bool is_store, const void* site) {
  if (minimpi_touch != NULL && bytes > 0) {
    minimpi_touch(address, bytes, is_store, site);
  }
}

#define CALLER __builtin_return_address(0)

/* Begins the function to which the linker leads calls of `name`; see meson.build. The wrapped
 * functions take only integers and pointers, which all travel alike, so one list serves them all.
 * It is weak, as a unit test may have wrappers of its own. */
typedef uintptr_t word;
#define WORDS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k
#define WRAPPER(name)        \
  word __real_##name(WORDS); \
  MINIMPI_OWN_CODE __attribute__((weak)) word __wrap_##name(WORDS)
#define REAL(name) __real_##name(a, b, c, d, e, f, g, h, i, j, k)

#define WRAP_LOCK(name)                 \
  WRAPPER(name) {                       \
    order(minimpi_come, minimpi_locks); \
    const word result = REAL(name);     \
    order(minimpi_pass, minimpi_locks); \
    return result;                      \
  }

#endif
