#include "process/placement.hpp"

#include <sched.h>

#include "segment/job.hpp"
#include "segment/policy.hpp"

namespace minimpi {

/// New processes tend to start on their parent's core, and the kernel takes milliseconds to part
/// two that spin. They stay unpinned, as jobs run side by side.
void move_to_own_core() {
  cpu_set_t allowed;
  if (job.record->world_size == 1 || !policy.runs_beside_others ||
      sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return;
  }
  int turn = (job.header->settings.launcher + number_of(job.process)) % CPU_COUNT(&allowed);
  int core = 0;
  while (!CPU_ISSET(core, &allowed) || turn-- > 0) {
    ++core;
  }
  if (core != sched_getcpu()) {
    cpu_set_t own{};
    CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
    sched_setaffinity(0, sizeof allowed, &allowed);
  }
}

}  // namespace minimpi
