/* Programs that ask for much memory, at once or over time. */
#include "support/check.h"

static long shared_mebibytes(void) {
  long kibibytes = -1;
  char line[128];
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status)) {
    sscanf(line, "RssShmem: %ld", &kibibytes);
  }
  fclose(status);
  CHECK(kibibytes >= 0);
  return kibibytes / 1024;
}

static void check_sum(MPI_Comm comm, int count) {
  static int numbers[1 << 16];
  numbers[0] = numbers[count - 1] = rank + 1;
  MPI_Allreduce(MPI_IN_PLACE, numbers, count, MPI_INT, MPI_SUM, comm);
  CHECK(numbers[0] == size * (size + 1) / 2 && numbers[count - 1] == numbers[0]);
}

/* More than can have stages, and then more than can have lines. */
static void many_communicators(void) {
  static MPI_Comm comms[1200];
  for (int index = 0; index < LENGTH(comms); index++) {
    MPI_Comm_dup(WORLD, &comms[index]);
    for (int call = 0; call < 9; call++) {
      check_sum(comms[index], call == 8 && index < 150 ? 1 << 16 : 1);
    }
  }
  CHECK(shared_mebibytes() < 48);
  for (int index = 0; index < LENGTH(comms); index++) {
    MPI_Comm_free(&comms[index]);
  }
}

/* Two live at a time, of changing sizes, so that freed stretches have to be joined. */
static void windows_in_turn(void) {
  MPI_Win windows[2];
  for (int turn = 0; turn < 202; turn++) {
    const MPI_Aint bytes = (MPI_Aint)(1 + turn * 7 % 16) << 20;
    char* base;
    if (turn >= 2) {
      MPI_Win_free(&windows[turn % 2]);
    }
    if (turn < 200) {
      MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, WORLD, &base, &windows[turn % 2]);
      base[0] = base[bytes - 1] = 1;
    }
  }
}

static void too_large_a_window(void) {
  MPI_Win window;
  char* base;
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  const int code = MPI_Win_allocate(1 << 30, 1, MPI_INFO_NULL, WORLD, &base, &window);
  CHECK(class_of(code) == MPI_ERR_NO_MEM);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Win_allocate(1 << 20, 1, MPI_INFO_NULL, WORLD, &base, &window);
  MPI_Win_free(&window);
}

/* Returns the error of the call that found no memory. */
static int fill_heap(const char* kind) {
  static char value[1000];
  MPI_Info info;
  MPI_Request request;
  MPI_Datatype type;
  MPI_Comm comm;
  char key[32];
  int code = MPI_SUCCESS;
  memset(value, 'x', sizeof value - 1);
  MPI_Info_create(&info);
  for (int made = 0; code == MPI_SUCCESS; made++) {
    snprintf(key, sizeof key, "%d", made);
    code = strcmp(kind, "requests") == 0 ? MPI_Recv_init(key, 1, MPI_INT, 0, 0, WORLD, &request)
           : strcmp(kind, "types") == 0  ? MPI_Type_vector(2, 1, 2, MPI_INT, &type)
           : strcmp(kind, "comms") == 0  ? MPI_Comm_dup(WORLD, &comm)
           : strcmp(kind, "hints") == 0  ? MPI_Info_set(info, key, value)
                                         : MPI_Send(value, sizeof value, MPI_CHAR, 0, 0, WORLD);
  }
  return code;
}

/* Each child leaves a message unread, which the next one in its place must not get. */
static void children_in_turn(char* program, int children) {
  char* arguments[] = {"child", NULL};
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0); /* A seed may make a standard send wait. */
  for (int task = 0; task < children; task++) {
    static char unread[5000];
    MPI_Comm child;
    int answer;
    MPI_Comm_spawn(program, arguments, 1, MPI_INFO_NULL, 0, WORLD, &child, MPI_ERRCODES_IGNORE);
    MPI_Sendrecv(&task, 1, MPI_INT, 0, 0, &answer, 1, MPI_INT, 0, 0, child, MPI_STATUS_IGNORE);
    CHECK(answer == task + 1);
    MPI_Bsend(unread, sizeof unread, MPI_CHAR, 0, 0, child);
    MPI_Comm_free(&child);
  }
}

static void be_child(void) {
  MPI_Comm parent;
  int task;
  MPI_Comm_get_parent(&parent);
  MPI_Recv(&task, 1, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
  task++;
  MPI_Send(&task, 1, MPI_INT, 0, 0, parent);
}

int main(int argc, char** argv) {
  start_test();
  const char* mode = context = argv[1];
  if (strcmp(mode, "communicators") == 0) {
    many_communicators();
  } else if (strcmp(mode, "windows") == 0) {
    windows_in_turn();
  } else if (strcmp(mode, "large-window") == 0) {
    too_large_a_window();
  } else if (strcmp(mode, "children") == 0) {
    children_in_turn(argv[0], atoi(argv[2]));
  } else if (strcmp(mode, "child") == 0) {
    be_child();
  } else if (strcmp(mode, "fatal") == 0) {
    fill_heap(argv[2]);
  } else if (strcmp(mode, "returned") == 0) {
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Abort(WORLD, class_of(fill_heap(argv[2])) == MPI_ERR_NO_MEM ? 42 : 1);
  }
  check_sum(WORLD, 1 << 16);
  return MPI_Finalize();
}
