/* bench SHARED_FILE|- CASE:SIZE...
 *
 * For each figure, rank 0 prints "figure CASE:SIZE VALUE HOP_BEFORE HOP_AFTER". */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "bench.h"

int rank, ranks;

void require(int holds, const char* what) {
  if (!holds) {
    fprintf(stderr, "bench: rank %d: wrong: %s\n", rank, what);
    MPI_Abort(MPI_COMM_WORLD, 3);
  }
}

void* allocate(size_t bytes) {
  void* memory = NULL;
  require(posix_memalign(&memory, 4096, bytes + 1) == 0, "out of memory");
  return memset(memory, 0, bytes);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  void* line = NULL;
  if (argc > 1 && strcmp(argv[1], "-") != 0) {
    line = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
    require(line != MAP_FAILED, "the shared file");
  }
  for (int index = 2; index < argc; index++) {
    char name[64];
    long size = 0;
    require(sscanf(argv[index], "%63[^:]:%ld", name, &size) == 2, argv[index]);
    require(run_timed(name, size, line) || run_once(name, size), argv[index]);
    fflush(stdout);
  }
  MPI_Finalize();
  return 0;
}
