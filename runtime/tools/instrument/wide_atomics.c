/* A file of its own, so that only a program that has such atomics needs libatomic. */
#include "atomics.h"

ATOMICS(128, __uint128_t)
