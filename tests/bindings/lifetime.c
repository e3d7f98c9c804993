/* Calls at the edges of MPI's life, and a profiling wrapper. */
#include "launcher/modes.h"

static int barriers = 0;

int MPI_Barrier(MPI_Comm comm) {
  ++barriers;
  return PMPI_Barrier(comm);
}

static int say_goodbye(MPI_Comm comm, int key, void* value, void* state) {
  (void)key, (void)state;
  printf("%s\n", (char*)value);
  return MPI_Barrier(comm);
}

int main(int argc, char** argv) {
  MPI_Comm copy;
  int key;
  mode = argv[argc - 1];
  if (is_mode("before")) {
    MPI_Barrier(WORLD);
  }
  start(MPI_THREAD_SINGLE);
  if (is_mode("twice")) {
    MPI_Init(NULL, NULL);
  }
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, "set first");
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, "set last");
  MPI_Comm_dup(WORLD, &copy);
  MPI_Comm_free(&copy);
  MPI_Finalize();
  printf("%d barriers\n", barriers);
  if (is_mode("after")) {
    MPI_Barrier(WORLD);
  }
  return 0;
}
