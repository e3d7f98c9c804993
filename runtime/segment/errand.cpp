#include "segment/errand.hpp"

#include <unistd.h>

#include <cstdio>

#include "segment/job.hpp"

namespace minimpi {

void run_errand(Errand::Kind kind, int number, std::string_view words) {
  Errand& errand = job.record->errand;
  errand.post(kind, number, words);
  ++job.header->launcher_bell;
  kill(job.header->settings.launcher, errand_signal);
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
