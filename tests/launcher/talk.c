/* Reads and writes in the way that the argument names. */
#include "modes.h"

/* Each in three writes, and every hundredth longer than a pipe holds. */
static void print_lines(void) {
  static char filling[100000];
  memset(filling, 'a' + rank, sizeof filling);
  for (int line = 0; line < 500; line++) {
    FILE* stream = line % 2 == 0 ? stdout : stderr;
    fprintf(stream, "%d %d ", rank, line);
    fwrite(filling, 1, line % 100 == 0 ? sizeof filling : 20, stream);
    fputs(" end\n", stream);
  }
}

static void copy_input(void) {
  char piece[4096];
  for (size_t bytes; (bytes = fread(piece, 1, sizeof piece, stdin)) > 0;) {
    fwrite(piece, 1, bytes, stdout);
  }
}

static void ask(void) {
  int number = 0;
  if (rank == 0) {
    printf("How many? ");
    if (scanf("%d", &number) != 1) {
      MPI_Abort(WORLD, 3);
    }
  }
  MPI_Bcast(&number, 1, MPI_INT, 0, WORLD); /* the broadcast */
  if (rank == size - 1) {
    printf("rank %d got %d\n", rank, number);
  }
}

/* After pauses of many lengths, some long write begins while the launcher takes the short one. */
static void write_bursts(void) {
  static char burst[100000];
  burst[sizeof burst - 1] = '\n';
  for (int round = 0; round < 3000; ++round) {
    if (write(STDOUT_FILENO, "\n", 1) != 1) {
      MPI_Abort(WORLD, 1);
    }
    for (const double until = MPI_Wtime() + round % 300 * 2e-7; MPI_Wtime() < until;) {
    }
    if (write(STDOUT_FILENO, burst, sizeof burst) != sizeof burst) {
      MPI_Abort(WORLD, 1);
    }
  }
}

int main(int argc, char** argv) {
  mode = argv[argc - 1];
  start(MPI_THREAD_SINGLE);
  if (is_mode("lines")) {
    print_lines();
  } else if (is_mode("bursts")) {
    write_bursts();
  } else if (is_mode("copy")) {
    copy_input();
  } else if (is_mode("ask")) {
    printf("pid %d\n", getpid());
    MPI_Barrier(WORLD);
    ask();
  } else if (is_mode("greet")) {
    printf("hello from %d\nno line end", rank);
    fprintf(stderr, "error from %d\n", rank);
  }
  while (is_mode("chatter")) {
    puts("more");
  }
  MPI_Finalize();
  return 0;
}
