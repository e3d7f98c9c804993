/* A program with habits of its own: handlers, timers, buffers. The argument names the habit. */
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "modes.h"

static void require(int holds) {
  if (!holds) {
    MPI_Abort(WORLD, 3);
  }
}

static volatile char* page;
static sigjmp_buf recovery;

/* As a garbage collector does, or a probe for what the machine can do. */
static void on_fault(int number, siginfo_t* cause, void* context) {
  (void)context;
  if (cause->si_addr != page) {
    signal(number, SIG_DFL);
  } else if (is_mode("jump")) {
    siglongjmp(recovery, 1);
  } else {
    mprotect((void*)page, 1, PROT_READ | PROT_WRITE);
  }
}

static void fault_and_crash(int faults) {
  for (volatile int fault = 0; fault < faults; fault++) {
    mprotect((void*)page, 1, PROT_NONE);
    if (sigsetjmp(recovery, 1) == 0) {
      *page = 1; /* the handled fault */
    }
  }
  if (is_mode("handler-removed")) {
    signal(SIGSEGV, SIG_DFL);
  }
  int* volatile nowhere = NULL;
  *nowhere = 1; /* the real fault */
}

static volatile sig_atomic_t ticks;

static void on_tick(int number) {
  (void)number;
  ticks++;
}

/* Without SA_RESTART, so that system calls are cut short. */
static void start_timer(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
}

/* The script hands both ranks one end of a pair of sockets. Rank 1 comes late. */
static void join_under_timer(int socket) {
  MPI_Comm joined;
  start_timer();
  while (rank == 1 && ticks < 20) {
    pause();
  }
  MPI_Comm_join(socket, &joined);
  MPI_Comm_disconnect(&joined);
}

static long count_writes(void) {
  long writes = -1;
  char line[128];
  FILE* counters = fopen("/proc/self/io", "r");
  while (counters && fgets(line, sizeof line, counters)) {
    sscanf(line, "syscw: %ld", &writes);
  }
  if (counters) {
    fclose(counters);
  }
  return writes;
}

/* Each run leaves a message unread, which the next must not take for its own. */
static void pass_around(int token) {
  enum { long_count = 100000 };
  static int sums[long_count];
  const int right = (rank + 1) % size;
  int got = 0;
  MPI_Sendrecv(&token, 1, MPI_INT, right, 0, &got, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD,
               MPI_STATUS_IGNORE);
  require(got == token);
  sums[long_count - 1] = token;
  MPI_Allreduce(MPI_IN_PLACE, sums, long_count, MPI_INT, MPI_SUM, WORLD);
  require(sums[long_count - 1] == token * size);

  MPI_Win window;
  MPI_Win_create(&got, sizeof got, 1, MPI_INFO_NULL, WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Put(&right, 1, MPI_INT, right, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  require(got == rank);
  if (is_mode("litter")) {
    MPI_Send(sums, 1000, MPI_INT, right, 0, WORLD);
  }
  if (rank == 0) {
    printf("%d in a world of %d\n", token, size);
  }
}

static void show_launch(void) {
  char count[16] = "", name[32] = "";
  int is_set, room = sizeof count;
  MPI_Info_get_string(MPI_INFO_ENV, "maxprocs", &room, count, &is_set);
  room = sizeof name;
  MPI_Info_get_string(MPI_INFO_ENV, "mpi_initial_errhandler", &room, name, &is_set);
  MPI_Comm comms[] = {WORLD, MPI_COMM_SELF, MPI_COMM_NULL};
  MPI_Comm_get_parent(&comms[2]);
  int returning = 0;
  for (int at = 0; at < 3 && comms[at] != MPI_COMM_NULL; at++) {
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(comms[at], &handler);
    returning += handler == MPI_ERRORS_RETURN;
  }
  printf("one of %s, %s, %d return\n", count, name, returning);
}

/* Asks for 4 processes, and prints for each whether it was started. */
static void spawn_with(char* program, const char* key, const char* value) {
  char* arguments[] = {"launch", NULL};
  int codes[4];
  MPI_Info info;
  MPI_Comm children;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  MPI_Comm_spawn(program, arguments, 4, info, 0, WORLD, &children, codes);
  MPI_Info_free(&info);
  printf("started %d%d%d%d\n", !codes[0], !codes[1], !codes[2], !codes[3]);
}

int main(int argc, char** argv) {
  mode = argv[1];
  const int number = argc > 2 ? atoi(argv[2]) : 0;
  const int has_faults = is_mode("faults") || is_mode("jump") || is_mode("handler-removed");
  if (has_faults) {
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
  } else if (is_mode("early-error")) {
    printf("got %s\n", MPI_Comm_rank(WORLD, &rank) == MPI_SUCCESS ? "success" : "an error");
  }
  start(MPI_THREAD_SINGLE);
  if (has_faults) {
    fault_and_crash(number);
  } else if (is_mode("timer")) {
    start_timer();
    MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE); /* the wait */
  } else if (is_mode("join")) {
    join_under_timer(number + rank);
  } else if (is_mode("buffer")) {
    setvbuf(stdout, NULL, _IOFBF, 65536);
    const long before = count_writes();
    for (int line = 0; line < 1000; line++) {
      printf("line %d\n", line);
    }
    fprintf(stderr, "%ld\n", before < 0 ? before : count_writes() - before);
  } else if (is_mode("pass") || is_mode("litter")) {
    pass_around(number);
  } else if (is_mode("input")) {
    puts("up");
    require(getchar() == 'x');
  } else if (is_mode("launch")) {
    show_launch();
  } else if (is_mode("spawn")) {
    spawn_with(argv[0], argv[2], argv[3]);
  } else if (is_mode("unfinished")) {
    return 0;
  }
  return MPI_Finalize();
}
