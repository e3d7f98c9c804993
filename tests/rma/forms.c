/* Each access to each kind of window. A rank is the only one to access its right neighbour. */
#include "support/check.h"

enum { count = 3, room = 8, first = 2 };

typedef struct {
  MPI_Win handle;
  int* own;
  MPI_Aint start; /* Of the items that are accessed, as a displacement at the target. */
} Window;

static int operand[count], result[count];

/* Item i of the operand is `base + i`. */
static const int* items_from(int base) {
  for (int i = 0; i < count; i++) {
    operand[i] = base + i;
    result[i] = -1;
  }
  return operand;
}

static void check_items(const int* items, int base, int step) {
  for (int i = 0; i < count; i++) {
    CHECK(items[i] == base + step * i);
  }
}

static void check_own(Window window, int base, int step) {
  MPI_Win_sync(window.handle);
  MPI_Barrier(WORLD);
  MPI_Win_sync(window.handle);
  check_items(window.own + first, base, step);
  CHECK(window.own[first - 1] == 0 && window.own[first + count] == 0);
  MPI_Barrier(WORLD);
}

#define ORIGIN(base) items_from(base), count, MPI_INT
#define RESULT result, count, MPI_INT
#define TARGET right, window.start, count, MPI_INT

static void test_accesses(Window window) {
  const MPI_Win win = window.handle;
  MPI_Request request;
  MPI_Win_lock_all(0, win);
  memset(window.own, 0, room * sizeof(int));
  check_own(window, 0, 0);

  SIZED(MPI_Put)(ORIGIN(rank), TARGET, win);
  MPI_Win_flush_local(right, win);
  items_from(-99); /* The origin's buffer is free again. */
  MPI_Win_flush_all(win);
  check_own(window, left, 1);
  SIZED(MPI_Get)(RESULT, TARGET, win);
  MPI_Win_flush_local_all(win);
  check_items(result, rank, 1);

  SIZED(MPI_Accumulate)(ORIGIN(10), TARGET, MPI_SUM, win);
  MPI_Win_flush(right, win);
  SIZED(MPI_Get_accumulate)(ORIGIN(100), RESULT, TARGET, MPI_SUM, win);
  MPI_Win_flush(right, win);
  check_items(result, rank + 10, 2);
  check_own(window, left + 110, 3);

  SIZED(MPI_Rput)(ORIGIN(rank + 5), TARGET, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  items_from(-99);
  MPI_Win_flush(right, win);
  check_own(window, left + 5, 1);
  SIZED(MPI_Rget)(RESULT, TARGET, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check_items(result, rank + 5, 1);

  SIZED(MPI_Raccumulate)(ORIGIN(20), TARGET, MPI_SUM, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  SIZED(MPI_Rget_accumulate)(ORIGIN(200), RESULT, TARGET, MPI_REPLACE, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check_items(result, rank + 25, 2);
  MPI_Win_flush(right, win);
  check_own(window, 200, 1);
  MPI_Win_unlock_all(win);
}

static MPI_Group group_of_one(int member) {
  MPI_Group world, group;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 1, &member, &group);
  MPI_Group_free(&world);
  return group;
}

static void test_exposure(Window window) {
  MPI_Group origin = group_of_one(left), target = group_of_one(right);
  int has_ended = 1;
  MPI_Barrier(WORLD);
  MPI_Win_post(origin, 0, window.handle);
  MPI_Win_test(window.handle, &has_ended);
  CHECK(!has_ended);
  MPI_Barrier(WORLD);
  MPI_Win_start(target, 0, window.handle);
  SIZED(MPI_Put)(ORIGIN(rank + 7), TARGET, window.handle);
  MPI_Win_complete(window.handle);
  while (!has_ended) {
    MPI_Win_test(window.handle, &has_ended);
  }
  check_items(window.own + first, left + 7, 1);
  MPI_Group_free(&origin);
  MPI_Group_free(&target);
}

static void test_window(Window window, int flavour) {
  int* attribute = NULL;
  int is_set = 0;
  MPI_Win_get_attr(window.handle, MPI_WIN_CREATE_FLAVOR, &attribute, &is_set);
  CHECK(is_set && *attribute == flavour);
  test_accesses(window);
  test_exposure(window);
}

int main(void) {
  static int memory[room];
  Window window = {.own = memory, .start = first};
  start_test();

  context = "in a created window";
  SIZED(MPI_Win_create)(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, WORLD, &window.handle);
  test_window(window, MPI_WIN_FLAVOR_CREATE);
  MPI_Win_free(&window.handle);

  context = "in an allocated window";
  SIZED(MPI_Win_allocate)(sizeof memory, sizeof(int), MPI_INFO_NULL, WORLD, &window.own,
                          &window.handle);
  test_window(window, MPI_WIN_FLAVOR_ALLOCATE);
  MPI_Win_free(&window.handle);

  context = "in a shared window";
  MPI_Aint bytes = 0;
  Displacement unit = 0;
  int* theirs = NULL;
  SIZED(MPI_Win_allocate_shared)(sizeof memory, sizeof(int), MPI_INFO_NULL, WORLD, &window.own,
                                 &window.handle);
  test_window(window, MPI_WIN_FLAVOR_SHARED);
  SIZED(MPI_Win_shared_query)(window.handle, right, &bytes, &unit, &theirs);
  CHECK(bytes == sizeof memory && unit == sizeof(int));
  CHECK(theirs == window.own + room * (right - rank));
  MPI_Win_free(&window.handle);

  context = "in a dynamic window";
  window.own = memory;
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window.handle);
  MPI_Get_address(memory + first, &window.start);
  MPI_Sendrecv_replace(&window.start, 1, MPI_AINT, left, 0, right, 0, WORLD, MPI_STATUS_IGNORE);
  /* Attached regions may not overlap, so the second round needs the first one's detach. */
  for (int round = 0; round < 2; round++) {
    MPI_Win_attach(window.handle, memory, sizeof memory);
    test_window(window, MPI_WIN_FLAVOR_DYNAMIC);
    MPI_Win_detach(window.handle, memory);
  }
  MPI_Win_free(&window.handle);
  return MPI_Finalize();
}
