/* Parents and the children that they spawn, which run this same program. */
#include <assert.h>
#include <signal.h>

#include "launcher/modes.h"

static void sum_over_all(MPI_Comm bridge, int is_child) {
  MPI_Comm all;
  int total = 1;
  MPI_Intercomm_merge(bridge, is_child, &all);
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, all);
  if (!is_child && rank == 0) {
    printf("%d processes\n", total);
  }
  MPI_Comm_free(&all);
}

static void be_child(MPI_Comm parent, const char* word) {
  int *number, is_set;
  MPI_Comm_get_attr(WORLD, MPI_APPNUM, &number, &is_set);
  printf("child %d of %d, program %d, %s\n", rank, size, *number, word);
  if (is_mode("crash")) {
    raise(SIGSEGV); /* the crash */
  } else if (is_mode("stuck")) {
    MPI_Recv(NULL, 0, MPI_INT, 0, 5, parent, MPI_STATUS_IGNORE); /* the receive */
  }
  sum_over_all(parent, 1);
  MPI_Comm_disconnect(&parent);
}

static void be_parent(char* program) {
  char *first[] = {(char*)mode, "a b", NULL}, *second[] = {(char*)mode, "c", NULL};
  char *programs[] = {program, is_mode("missing") ? "/no/such/program" : program};
  char** arguments[] = {first, second};
  const int counts[] = {2, 1};
  MPI_Info infos[] = {MPI_INFO_NULL, MPI_INFO_NULL};
  MPI_Comm children;
  if (is_mode("elsewhere")) {
    MPI_Info_create(&infos[0]);
    MPI_Info_set(infos[0], "host", "elsewhere.invalid");
  }
  MPI_Comm_spawn_multiple(2, programs, arguments, counts, infos, 0, WORLD, &children,
                          MPI_ERRCODES_IGNORE);
  sum_over_all(children, 0);
  MPI_Comm_disconnect(&children);
}

static void meet_by_name(void) {
  char port[MPI_MAX_PORT_NAME] = "";
  MPI_Comm half, bridge;
  MPI_Comm_split(WORLD, rank % 2, 0, &half);
  if (rank == 0) {
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Publish_name("ocean", MPI_INFO_NULL, port);
  }
  MPI_Barrier(WORLD);
  if (rank % 2 == 0) {
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, half, &bridge);
  } else {
    MPI_Lookup_name(is_mode("port") ? "ocean" : "desert", MPI_INFO_NULL, port);
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, half, &bridge);
  }
  sum_over_all(bridge, rank % 2);
  MPI_Comm_disconnect(&bridge);
  MPI_Comm_free(&half);
  if (rank == 0) {
    MPI_Unpublish_name("ocean", MPI_INFO_NULL, port);
    MPI_Close_port(port);
  }
}

int main(int argc, char** argv) {
  MPI_Comm comm;
  assert(argc > 1);
  mode = argv[1];
  start(MPI_THREAD_SINGLE);
  MPI_Comm_get_parent(&comm);
  if (comm != MPI_COMM_NULL) {
    be_child(comm, argv[2]);
  } else if (is_mode("port") || is_mode("unknown-name")) {
    meet_by_name();
  } else if (is_mode("foreign-port")) {
    MPI_Comm_connect("of another job", MPI_INFO_NULL, 0, WORLD, &comm);
  } else {
    be_parent(argv[0]);
  }
  MPI_Finalize();
  return 0;
}
