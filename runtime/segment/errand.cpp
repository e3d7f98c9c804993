#include "segment/errand.hpp"

#include <unistd.h>

#include <cstdio>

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
  Errand& errand = job.record->errand;
  const auto posted = static_cast<std::uint32_t>(kind);
  errand.number = number;
  errand.words.assign(words);
  errand.kind = posted;
  ++job.header->launcher_bell;
  futex_wake_all(job.header->launcher_bell);
  while (errand.kind == posted) {
    futex_wait(errand.kind, posted);
  }
}

void end_job(int exit_code, const std::string& report) {
  std::fflush(nullptr);
  if (job.has_launcher()) {
    run_errand(Errand::Kind::fail, exit_code, report);
  } else {
    print_alone(report);
  }
  _exit(exit_code);
}

void warn(const std::string& report) {
  if (job.has_launcher()) {
    run_errand(Errand::Kind::warn, 0, report);
  } else {
    print_alone(report);
  }
}

}  // namespace minimpi
