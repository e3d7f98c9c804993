/* For a program whose first argument says what it should do. */
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size;
static const char* mode;

static inline int is_mode(const char* name) {
  return strcmp(mode, name) == 0;
}

static inline void start(int thread_level) {
  int provided;
  MPI_Init_thread(NULL, NULL, thread_level, &provided);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
}
