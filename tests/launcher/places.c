/* Does checked work, in circumstances that the argument names. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "modes.h"
#include "support/asleep.h"

static void require(int holds) {
  if (!holds) {
    MPI_Abort(WORLD, 3);
  }
}

/* As a container's default profile does. */
static void deny_cross_memory_attach(void) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
  };
  struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
  require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

/* Around a ring, and then summed. */
static void exchange(int count) {
  const int left = (rank + size - 1) % size;
  int *out = malloc(count * sizeof(int)), *in = malloc(count * sizeof(int));
  for (int i = 0; i < count; i++) {
    out[i] = i + rank;
  }
  MPI_Sendrecv(out, count, MPI_INT, (rank + 1) % size, 0, in, count, MPI_INT, left, 0, WORLD,
               MPI_STATUS_IGNORE);
  MPI_Allreduce(MPI_IN_PLACE, out, count, MPI_INT, MPI_SUM, WORLD);
  for (int i = 0; i < count; i++) {
    require(in[i] == i + left && out[i] == i * size + size * (size - 1) / 2);
  }
  free(out);
  free(in);
}

/* Rank 1 watches rank 0 for a while as that waits, and prints how often it woke. */
static void wait_long(void) {
  ThreadState waiter = own_thread_state();
  MPI_Bcast(&waiter, sizeof waiter, MPI_BYTE, 0, WORLD);
  if (rank == 1) {
    wait_until_asleep(waiter, 2);
    const ThreadState before = state_of_thread(waiter.id);
    usleep(500000);
    const ThreadState after = state_of_thread(waiter.id);
    printf("%s, woke %d times\n", after.is_asleep ? "asleep" : "awake", after.sleeps - before.sleeps);
  }
  MPI_Barrier(WORLD);
}

static int usable_cores(void) {
  int provided, index, count, cores;
  MPI_T_cvar_handle variable;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  MPI_T_cvar_get_index("minimpi_cores", &index);
  MPI_T_cvar_handle_alloc(index, NULL, &variable, &count);
  MPI_T_cvar_read(variable, &cores);
  MPI_T_finalize();
  return cores;
}

static void finalize_late(int code, void* unused) {
  (void)code, (void)unused;
  exchange(1000);
  MPI_Finalize();
}

/* Registered this early, a handler runs after the destructors of all libraries. */
static void before_libraries(int argc, char** argv) {
  if (strcmp(argv[argc - 1], "late") == 0) {
    on_exit(finalize_late, NULL);
  }
}
__attribute__((section(".preinit_array"), used)) static void (*const early)(int, char**) =
    before_libraries;

int main(int argc, char** argv) {
  mode = argv[argc - 1];
  if (is_mode("deny-at-once")) {
    deny_cross_memory_attach();
  }
  start(MPI_THREAD_SINGLE);
  if (is_mode("wait")) {
    wait_long();
  } else if (is_mode("cores")) {
    printf("room for %d\n", usable_cores());
  }
  for (int round = 0; round < (is_mode("small") ? 20 : 3); round++) {
    if (round == 1 && (is_mode("deny-later") || (is_mode("deny-one-later") && rank == 1))) {
      deny_cross_memory_attach();
    }
    exchange(is_mode("small") ? 1 : 1 << 19);
  }
  if (is_mode("abort")) {
    MPI_Abort(MPI_COMM_WORLD, 3);
  } else if (is_mode("crash")) {
    abort();
  }
  if (rank == 0) {
    printf("%d ranks agree\n", size);
  }
  return is_mode("late") ? 0 : MPI_Finalize();
}
