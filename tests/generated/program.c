/* Runs the correct, self-checking MPI program that a seed stands for: random_program SEED [STEPS]
 *
 * The program is a list of steps, each on one of a few overlapping communicators. All ranks go
 * through the list in one order, and sit out the steps of communicators that they are not in. */
#include "collectives.h"
#include "messages.h"
#include "windows.h"

int main(int argc, char** argv) {
  char where[64];
  Team teams[3];
  start_test();
  CHECK(argc > 1 && size <= most_ranks);
  random_state = strtoull(argv[1], NULL, 10) * 0x9e3779b97f4a7c15U;
  const int steps = argc > 2 ? atoi(argv[2]) : 100;
  for (int i = 0; i < LENGTH(teams); i++) {
    teams[i] = draw_team();
  }
  context = where;
  for (int step = 0; step < steps; step++) {
    snprintf(where, sizeof where, "in step %d of seed %s", step, argv[1]);
    const Team team = teams[draw(LENGTH(teams))];
    const int kind = draw(10);
    (kind < 3 ? message_step : kind < 9 ? collective_step : window_step)(team);
  }
  complete_collectives(0);
  for (int i = 0; i < LENGTH(teams); i++) {
    if (teams[i].comm != MPI_COMM_NULL) {
      MPI_Comm_free(&teams[i].comm);
    }
  }
  return MPI_Finalize();
}
