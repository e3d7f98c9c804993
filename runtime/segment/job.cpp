#include "segment/job.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "base/error.hpp"
#include "base/linux.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

bool is_segment(const std::string& link) {
  std::array<char, segment_link.size() + 1> target{};
  return readlink(link.c_str(), target.data(), target.size()) == std::ssize(segment_link) &&
         target.data() == segment_link;
}

/// A wrapper may have closed the descriptor that we should have inherited; the launcher's is open.
int open_segment(pid_t launcher, int descriptor) {
  if (is_segment(text("/proc/self/fd/", descriptor))) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return descriptor;
  }
  const std::string launchers = text("/proc/", launcher, "/fd/", descriptor);
  const int reopened = is_segment(launchers) ? open(launchers.c_str(), O_RDWR | O_CLOEXEC) : -1;
  if (reopened < 0) {
    fail(MPI_ERR_OTHER, "cannot reach the segment of mpiexec through ", launchers,
         "; to run without mpiexec, unset ", job_variable);
  }
  return reopened;
}

void settle_in(std::unique_ptr<Segment> segment, ProcessIndex process) {
  job.header = &segment->header();
  job.mailboxes = &segment->mailbox(process_at(0));
  job.process = process;
  job.mailbox = &segment->mailbox(process);
  job.record = &segment->record(process);
  job.segment = segment.release();
  ++job.header->joined_processes;
}

bool join_launcher() {
  const char* place = std::getenv(job_variable);
  pid_t launcher = 0;
  int descriptor = 0;
  int number = 0;
  if (place == nullptr || std::sscanf(place, "%d %d %d", &launcher, &descriptor, &number) != 3) {
    return false;
  }
  auto segment = std::make_unique<Segment>(open_segment(launcher, descriptor));
  const ProcessIndex process = process_at(number);
  pid_t nobody = 0;
  if (!segment->record(process).pid.compare_exchange_strong(nobody, getpid())) {
    return false;  // The place is taken: we are a program that a rank started.
  }
  // Under Yama, this lets the launcher's other descendants use cross-memory attach on us.
  prctl(PR_SET_PTRACER, launcher);
  settle_in(std::move(segment), process);
  return true;
}

/// Until MPI is finalized, another library's destructor may still call it.
[[gnu::destructor(101)]] void on_unload() {
  if (job.is_joined() && job.record->phase == Phase::finalized) {
    spare_valgrind();
  }
}

}  // namespace

int Job::processes_started() const {
  int count = header->settings.first_ranks;
  while (count < header->capacity && record_of(process_at(count)).world_size > 0) {
    ++count;
  }
  return count;
}

void join_job() {
  if (!job.is_joined() && !join_launcher()) {
    settle_in(std::make_unique<Segment>(JobSettings{}), process_at(0));
    job.record->pid = getpid();
  }
}

void spare_valgrind() {
  if (job.is_joined() && is_under_valgrind() &&
      (job.record->phase == Phase::finalized || !job.record->is_thread_multiple)) {
    job.segment->protect_data();
  }
}

std::string process_name(ProcessIndex process) {
  const int start = job.record_of(process).world_start;
  int world = 0;
  for (int first = start; first > 0; first = job.record_of(process_at(first - 1)).world_start) {
    ++world;
  }
  return world == 0 ? text("rank ", number_of(process))
                    : text("rank ", world, ".", number_of(process) - start);
}

}  // namespace minimpi
