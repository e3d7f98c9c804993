/* Rank 1 ends in the way that the argument names, while the others wait for it. */
#include <assert.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "modes.h"

__attribute__((no_sanitize("undefined"))) static void write_through(volatile int* address) {
  *address = 1; /* the crash */
}

static int recurse(int depth) {
  volatile char frame[4096];
  frame[0] = 1;
  return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void end_early(void) {
  printf("last words before MPI_Init");
  if (is_mode("exit-before-init")) {
    exit(0);
  }
  write_through(NULL);
}

static void end_badly(void) {
  printf("last words");
  if (is_mode("crash")) {
    write_through(NULL); /* the caller */
  } else if (is_mode("overflow")) {
    recurse(0);
  } else if (is_mode("assert")) {
    assert(rank != 1); /* the assertion */
  } else if (is_mode("crash-in-mpi")) {
    MPI_Send((void*)8, 1, MPI_INT, 0, 0, WORLD); /* the bad buffer */
  } else if (is_mode("kill")) {
    raise(SIGKILL);
  } else if (is_mode("exit")) {
    exit(3);
  } else if (is_mode("abort")) {
    MPI_Abort(WORLD, 7); /* the abort */
  } else if (is_mode("abort-256")) {
    MPI_Abort(WORLD, 256);
  } else if (is_mode("error")) {
    MPI_Send(&rank, 1, MPI_INT, 9, 0, WORLD); /* the bad rank */
  } else if (is_mode("return")) {
    exit(0);
  } else if (is_mode("spin")) {
    for (;;) continue; /* the endless loop */
  }
}

static void start_children(const char* self) {
  int status;
  if (fork() == 0) {
    exit(5);
  }
  wait(&status);
  char command[4096];
  snprintf(command, sizeof command, "'%s' size", self);
  if (WEXITSTATUS(status) != 5 || system(command) != 0) {
    MPI_Abort(WORLD, 1);
  }
}

static void save_on_sigterm(void) {
  sigset_t asked;
  sigemptyset(&asked);
  sigaddset(&asked, SIGTERM);
  sigprocmask(SIG_BLOCK, &asked, NULL);
  MPI_Barrier(WORLD);
  puts("ready");
  while (sigwaitinfo(&asked, NULL) < 0) continue;
  puts("saving");
  getchar();
  MPI_Barrier(WORLD);
  puts("saved");
}

int main(int argc, char** argv) {
  mode = argv[argc - 1];
  if (strstr(mode, "before-init") != NULL && atoi(getenv("PMI_RANK")) == 1) {
    end_early();
  }
  start(MPI_THREAD_SINGLE);
  if (is_mode("size")) {
    printf("a world of %d\n", size);
  } else if (is_mode("children")) {
    start_children(argv[0]);
  } else if (is_mode("save")) {
    save_on_sigterm();
  } else if (is_mode("linger")) {
    if (fork() == 0) {
      setsid();
    } else {
      printf("pid %d\n", getpid());
    }
    for (;;) pause();
  } else {
    MPI_Barrier(WORLD); /* Nobody is still starting. */
    if (rank == 1) {
      end_badly();
    }
  }
  int first_to_end = getpid();
  if (is_mode("exit-after-finalize")) {
    MPI_Bcast(&first_to_end, 1, MPI_INT, 1, WORLD);
  }
  MPI_Barrier(WORLD); /* the barrier */
  MPI_Finalize();
  if (is_mode("exit-after-finalize") && rank == 0) {
    while (kill(first_to_end, 0) == 0) {
      sched_yield(); /* Until the launcher has waited for it. */
    }
    puts("rank 0 goes on");
    getchar();
  }
  return is_mode("exit-after-finalize") && rank == 1 ? 4 : 0;
}
