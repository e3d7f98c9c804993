/* Lets a test wait until a thread, of any rank, has gone to sleep in an MPI call. For C and C++. */
#pragma once

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
  int id;
  int is_asleep;
  int sleeps;
} ThreadState;

static inline ThreadState state_of_thread(int id) {
  ThreadState thread = {id, 0, 0};
  char line[256];
  char state = 0;
  snprintf(line, sizeof line, "/proc/%d/status", id);
  FILE* status = fopen(line, "r");
  if (!status) {
    perror(line);
    exit(1);
  }
  while (fgets(line, sizeof line, status)) {
    sscanf(line, "State: %c", &state);
    sscanf(line, "voluntary_ctxt_switches: %d", &thread.sleeps);
  }
  fclose(status);
  thread.is_asleep = state == 'S';
  return thread;
}

/* The thread takes this just before its call, and hands it to the one that will wait. */
static inline ThreadState own_thread_state(void) {
  return state_of_thread((int)syscall(SYS_gettid));
}

/* A call's first sleep is short. It then notes what it waits for, and sleeps a second time. */
static inline void wait_until_asleep(ThreadState before, int sleeps) {
  ThreadState now = state_of_thread(before.id);
  while (!now.is_asleep || now.sleeps < before.sleeps + sleeps) {
    sched_yield();
    now = state_of_thread(before.id);
  }
}
