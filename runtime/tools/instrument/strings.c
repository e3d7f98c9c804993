/* Functions of the C library that read or write strings. printf and its relatives are left out, as
 * C cannot pass their arguments on to the real function. */
#include <string.h>

#include "hooks.h"

/* The linker would lead a plain call of strlen back to its wrapper below. */
MINIMPI_OWN_CODE
static size_t length_of(word string, size_t most) {
  return strnlen((const char*)string, most < PTRDIFF_MAX ? most : PTRDIFF_MAX);
}

/* Touches a string with its closing zero, or its first `most` bytes. */
MINIMPI_OWN_CODE
static void touch_string(word string, size_t most, bool is_store, const void* site) {
  const size_t length = length_of(string, most);
  touch((const void*)string, length < most ? length + 1 : most, is_store, site);
}

#define WRAP_READER(name)                     \
  WRAPPER(name) {                             \
    touch_string(a, SIZE_MAX, false, CALLER); \
    return REAL(name);                        \
  }

/* Copies at most `most` bytes of the second argument to `to`. */
#define WRAP_COPIER(name, to, most)          \
  WRAPPER(name) {                            \
    const word start = to;                   \
    touch_string(b, most, false, CALLER);    \
    const word result = REAL(name);          \
    touch_string(start, most, true, CALLER); \
    return result;                           \
  }

/* A comparison may stop at any byte but the first. */
#define WRAP_COMPARISON(name, is_empty)                \
  WRAPPER(name) {                                      \
    touch((const void*)a, !(is_empty), false, CALLER); \
    touch((const void*)b, !(is_empty), false, CALLER); \
    return REAL(name);                                 \
  }

WRAP_READER(strlen)
WRAP_READER(strdup)
WRAP_READER(puts)
WRAP_READER(fputs)
WRAP_COPIER(strcpy, a, SIZE_MAX)
WRAP_COPIER(stpcpy, a, SIZE_MAX)
WRAP_COPIER(strncpy, a, c)
WRAP_COPIER(strcat, a + length_of(a, SIZE_MAX), SIZE_MAX)
WRAP_COPIER(strncat, a + length_of(a, SIZE_MAX), c)
WRAP_COPIER(__strcpy_chk, a, SIZE_MAX)
WRAP_COPIER(__stpcpy_chk, a, SIZE_MAX)
WRAP_COPIER(__strncpy_chk, a, c)
WRAP_COPIER(__strcat_chk, a + length_of(a, SIZE_MAX), SIZE_MAX)
WRAP_COPIER(__strncat_chk, a + length_of(a, SIZE_MAX), c)
WRAP_COMPARISON(strcmp, false)
WRAP_COMPARISON(strncmp, c == 0)
WRAP_COMPARISON(memcmp, c == 0)
