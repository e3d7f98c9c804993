/* The measuring program of the benchmark; bench.py builds and runs it. It uses only standard MPI.
 */
#ifndef BENCH_H
#define BENCH_H

#include <mpi.h>
#include <stddef.h>

extern int rank, ranks;

/* Ends the job if a result is wrong. */
void require(int holds, const char* what);
void* allocate(size_t bytes);

/* Each returns 0 if it has no case of that name. `line` is memory that the two ranks share, or null
 * where they do not have a core each. */
int run_timed(const char* name, long size, volatile long* line);
int run_once(const char* name, long size);

#endif
