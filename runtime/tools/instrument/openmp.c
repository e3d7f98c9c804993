/* GCC's OpenMP library. The workers of a team are strands of their own. */
#include <string.h>

#include "hooks.h"

/* Whether this thread began the outermost team that it is in. */
static _Thread_local bool is_master;
static _Thread_local int team_depth;
static _Thread_local int barriers;

struct work {
  void (*run)(void*);
  void* data;
};

MINIMPI_OWN_CODE
static void run_between(struct work work, enum minimpi_gate start, enum minimpi_gate end) {
  const bool is_worker = !is_master;
  if (is_worker) {
    order(minimpi_enter_strand, start);
  }
  order(minimpi_pass, start);
  work.run(work.data);
  order(minimpi_come, end);
  if (is_worker) {
    order(minimpi_leave_strand, end);
  }
}

MINIMPI_OWN_CODE
static void run_region(void* work) {
  const int outer_barriers = barriers;
  barriers = 0;
  ++team_depth;
  run_between(*(struct work*)work, minimpi_fork, minimpi_join);
  --team_depth;
  barriers = outer_barriers;
}

#define WRAP_TEAM(name)                                \
  WRAPPER(name) {                                      \
    struct work work = {(void (*)(void*))a, (void*)b}; \
    a = (word)run_region;                              \
    b = (word) & work;                                 \
    is_master = is_master || team_depth == 0;          \
    order(minimpi_come, minimpi_fork);                 \
    REAL(name);                                        \
    order(minimpi_pass, minimpi_join);                 \
    order(minimpi_pass, minimpi_tasks);                \
    return 0;                                          \
  }

#define WRAP_BARRIER(name)                                                  \
  WRAPPER(name) {                                                           \
    const enum minimpi_gate gate = minimpi_even_barrier + (barriers++ & 1); \
    order(minimpi_come, gate);                                              \
    const word result = REAL(name);                                         \
    order(minimpi_pass, gate);                                              \
    order(minimpi_pass, minimpi_tasks);                                     \
    return result;                                                          \
  }

#define WRAP_TASK_WAIT(name)            \
  WRAPPER(name) {                       \
    REAL(name);                         \
    order(minimpi_pass, minimpi_tasks); \
    return 0;                           \
  }

/* Each section is a strand, as it is chance if one thread runs two. These end one, and return the
 * number of the thread's next, or 0. */
#define WRAP_SECTION(name)                                                       \
  WRAPPER(name) {                                                                \
    order(minimpi_come, minimpi_tasks);                                          \
    order(minimpi_leave_side_strand, minimpi_tasks);                             \
    const unsigned next = (unsigned)REAL(name);                                  \
    order(next != 0 ? minimpi_enter_side_strand : minimpi_pass, minimpi_tasks); \
    return next;                                                                 \
  }

/* For constructs whose order we do not follow. */
#define WRAP_UNKNOWN(name)                      \
  WRAPPER(name) {                               \
    order(minimpi_join_strands, minimpi_locks); \
    return REAL(name);                          \
  }

/* The library copies a task's data. Ours is this, with the program's behind it. */
struct task {
  struct work work;
  void (*copy)(void*, void*);
  size_t bytes;
  size_t offset;
};

MINIMPI_OWN_CODE
static void copy_task(void* to, void* from) {
  struct task* task = memcpy(to, from, sizeof *task);
  void* data = (char*)to + task->offset;
  if (task->copy != NULL) {
    task->copy(data, task->work.data);
  } else if (task->bytes > 0) {
    memcpy(data, task->work.data, task->bytes);
  }
  task->work.data = data;
  order(minimpi_come, minimpi_tasks);
}

MINIMPI_OWN_CODE
static void run_task(void* task) {
  run_between(((struct task*)task)->work, minimpi_tasks, minimpi_tasks);
}

/* The arguments begin with the function, its data, their copier, size and alignment. A detached
 * task gets its event written into the start of the data, so that must stay as it is. */
#define WRAP_TASK(name)                                                                        \
  WRAPPER(name) {                                                                              \
    enum { is_detached = 1 << 13 };                                                            \
    const size_t offset = (sizeof(struct task) + e - 1) / e * e;                               \
    struct task task = {{(void (*)(void*))a, (void*)b}, (void (*)(void*, void*))c, d, offset}; \
    if ((g & is_detached) != 0) {                                                              \
      order(minimpi_join_strands, minimpi_locks);                                              \
      return REAL(name);                                                                       \
    }                                                                                          \
    a = (word)run_task;                                                                        \
    b = (word) & task;                                                                         \
    c = (word)copy_task;                                                                       \
    d += offset;                                                                               \
    e = e > _Alignof(struct task) ? e : _Alignof(struct task);                                 \
    order(minimpi_come, minimpi_tasks);                                                        \
    return REAL(name);                                                                         \
  }

WRAP_TEAM(GOMP_parallel)
WRAP_TEAM(GOMP_parallel_sections)
WRAP_TEAM(GOMP_parallel_loop_dynamic)
WRAP_TEAM(GOMP_parallel_loop_guided)
WRAP_TEAM(GOMP_parallel_loop_runtime)
WRAP_TEAM(GOMP_parallel_loop_nonmonotonic_dynamic)
WRAP_TEAM(GOMP_parallel_loop_nonmonotonic_guided)
WRAP_TEAM(GOMP_parallel_loop_nonmonotonic_runtime)
WRAP_TEAM(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
WRAP_BARRIER(GOMP_barrier)
WRAP_BARRIER(GOMP_barrier_cancel)
WRAP_BARRIER(GOMP_loop_end)
WRAP_BARRIER(GOMP_loop_end_cancel)
WRAP_BARRIER(GOMP_sections_end)
WRAP_BARRIER(GOMP_sections_end_cancel)
WRAP_SECTION(GOMP_sections_start)
WRAP_SECTION(GOMP_sections_next)
WRAP_TASK(GOMP_task)
WRAP_TASK_WAIT(GOMP_taskwait)
WRAP_TASK_WAIT(GOMP_taskwait_depend)
WRAP_TASK_WAIT(GOMP_taskgroup_end)
WRAP_LOCK(GOMP_critical_start)
WRAP_LOCK(GOMP_critical_end)
WRAP_LOCK(GOMP_critical_name_start)
WRAP_LOCK(GOMP_critical_name_end)
WRAP_LOCK(GOMP_ordered_start)
WRAP_LOCK(GOMP_ordered_end)
WRAP_LOCK(GOMP_single_copy_start)
WRAP_LOCK(GOMP_single_copy_end)
WRAP_UNKNOWN(GOMP_doacross_post)
WRAP_UNKNOWN(GOMP_doacross_ull_post)
WRAP_UNKNOWN(GOMP_parallel_reductions)
WRAP_UNKNOWN(GOMP_teams_reg)
WRAP_UNKNOWN(GOMP_target_ext)
WRAP_UNKNOWN(GOMP_taskloop)
WRAP_UNKNOWN(GOMP_taskloop_ull)
