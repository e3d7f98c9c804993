#include "protocol/errand.hpp"

#include <unistd.h>

#include <cstdio>
#include <mutex>

#include "segment/job.hpp"

namespace minimpi {

void run_errand(Errand::Kind kind, int number, std::string_view words) {
  static std::recursive_mutex mutex;  // A thread that is outside MPI may have a finding too.
  const std::scoped_lock lock(mutex);
  Errand& errand = job.record->errand;
  errand.post(kind, number, words);
  ++job.header->launcher_bell;
  kill(job.launcher_id, errand_signal);  // If that misses, the launcher soon looks by itself.
  while (errand.posted() == kind) {
    futex_wait(errand.kind, static_cast<std::uint32_t>(kind));
  }
}

void settle_output() {
  if (job.has_launcher()) {
    std::fflush(stdout);
    run_errand(Errand::Kind::settle, 0, "");
  }
}

}  // namespace minimpi
