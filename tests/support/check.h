/* For C programs that check themselves. They use standard MPI only, so any MPI can build them. */
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

/* With LARGE_COUNTS, SIZED(MPI_Send) is MPI_Send_c. So one source tests both forms of a call. */
#if defined(LARGE_COUNTS) && MPI_VERSION >= 4
#define IS_LARGE 1
#define SIZED(function) function##_c
typedef MPI_Count Count;
typedef MPI_Count Bytes;
typedef MPI_Aint Displacement;
#else
#define IS_LARGE 0
#define SIZED(function) function
typedef int Count;
typedef MPI_Aint Bytes;
typedef int Displacement;
#endif

/* The exit code that makes Meson report a skip. */
enum { skipped = 77 };

/* In the world. `left` and `right` are the neighbours in a ring. */
static int rank, size, left, right;
/* What a failure says beside its line, for checks that several cases share. */
static const char* context = "";

static inline void check(int holds, const char* condition, const char* file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: rank %d failed: %s %s\n", file, line, rank, condition, context);
    exit(1);
  }
}

static inline void start_test(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  left = (rank + size - 1) % size;
  right = (rank + 1) % size;
}

static inline int class_of(int error_code) {
  int error_class = -1;
  MPI_Error_class(error_code, &error_class);
  return error_class;
}

static inline MPI_Info info_with(const char* key, const char* value) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  return info;
}

/* Frees the info. */
static inline int has_hint(MPI_Info info, const char* key, const char* wanted) {
  char value[MPI_MAX_INFO_VAL + 1];
  int is_set = 0;
  MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &is_set);
  MPI_Info_free(&info);
  return is_set && strcmp(value, wanted) == 0;
}

/* Frees the group. */
static inline int is_group_of(MPI_Group group, MPI_Comm comm) {
  MPI_Group own;
  int likeness;
  MPI_Comm_group(comm, &own);
  MPI_Group_compare(group, own, &likeness);
  MPI_Group_free(&own);
  MPI_Group_free(&group);
  return likeness == MPI_IDENT;
}
