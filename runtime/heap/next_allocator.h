/* For the libraries that the launcher preloads in front of the program's allocator. They are in C,
 * so that they bring no C++ library into a process that has its own. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

/* Volatile, as the C library declares that its functions never call back into such a library. */
#define PER_THREAD static __attribute__((tls_model("initial-exec"))) _Thread_local volatile

PER_THREAD bool is_looking_up;

/* Declares `next`, the allocator's own function. dlsym may allocate, and copes if that fails. */
#define FIND_NEXT(name, failure)                       \
  static __typeof__(name)* next;                       \
  if (next == NULL) {                                  \
    if (is_looking_up) {                               \
      return failure;                                  \
    }                                                  \
    is_looking_up = true;                              \
    next = (__typeof__(name)*)dlsym(RTLD_NEXT, #name); \
    is_looking_up = false;                             \
  }
