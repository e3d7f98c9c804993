#include "segment/errand.hpp"

#include <unistd.h>

#include <cstdio>

#include "base/error.hpp"
#include "segment/job.hpp"

namespace minimpi {
namespace {

/// Only the launcher can find the line of a site.
void print_alone(std::string report) {
  for (auto start = report.find(site_opens); start != std::string::npos;
       start = report.find(site_opens)) {
    const auto end = report.find(site_closes, start);
    report.replace(start, end == std::string::npos ? end : end - start + 1,
                   "(run under mpiexec to see the line)");
  }
  std::fprintf(stderr, "minimpi: rank 0 %s\n", report.c_str());
}

}  // namespace

void run_errand(Errand::Kind kind, int number, std::string_view words) {
  if (!job.has_launcher()) {
    return print_alone(std::string(words));
  }
  Errand& errand = job.record->errand;
  errand.post(kind, number, words);
  ++job.header->launcher_bell;
  kill(job.header->settings.launcher, errand_signal);
  while (errand.posted() == kind) {
    futex_wait(errand.kind, static_cast<std::uint32_t>(kind));
  }
}

void end_job(int exit_code, const std::string& report) {
  std::fflush(nullptr);
  // Only the low byte reaches the shell, and a failure must not look like success there.
  constexpr int low_byte = 0xff;
  exit_code = exit_code != 0 && (exit_code & low_byte) == 0 ? 1 : exit_code & low_byte;
  try {
    join_job();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): that may be what we are to report.
  }
  run_errand(Errand::Kind::fail, exit_code, report);
  spare_valgrind();
  _exit(exit_code);
}

void warn(const std::string& report) {
  run_errand(Errand::Kind::warn, 0, report);
}

void settle_output() {
  if (job.has_launcher()) {
    std::fflush(stdout);
    run_errand(Errand::Kind::settle, 0, "");
  }
}

}  // namespace minimpi
