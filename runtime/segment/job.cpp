#include "segment/job.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <utility>

#include "base/error.hpp"
#include "base/linux.hpp"
#include "segment/presence.hpp"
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
  job.first_ranks = job.header->settings.first_ranks;
  job.first_mailboxes = segment->home(0).mailbox;
  job.process = process;
  job.mailbox = &segment->mailbox(process);
  job.record = &segment->record(process);
  job.own_id = getpid();
  job.segment = segment.release();
  ++job.header->joined_processes;
}

bool descends_from(pid_t ancestor) {
  pid_t process = getppid();
  while (process > 0 && process != ancestor) {
    std::ifstream status(text("/proc/", std::exchange(process, 0), "/status"));
    for (std::string line; std::getline(status, line);) {
      std::sscanf(line.c_str(), "PPid: %d", &process);
    }
  }
  return process == ancestor;
}

/// Whether a program may take the place that an earlier one has left.
bool may_succeed(const ProcessRecord& record, bool is_first_rank) {
  if (record.has_ended) {
    return false;  // We are something that a rank left running.
  }
  if (record.phase == Phase::running) {
    fail(MPI_ERR_OTHER, "the program before this one ended without calling MPI_Finalize");
  }
  if (!is_first_rank && record.programs > 0) {
    fail(MPI_ERR_OTHER, "a spawned script can run only one MPI program; to run this one as a ",
         "world of one, unset ", job_variable);
  }
  return true;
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
  ProcessRecord& record = segment->record(process);
  if (const auto presence = Presence::of(process, segment->descriptor()); !presence.take()) {
    // That is as it should be for a program that the rank started.
    if (const pid_t rank = presence.holder(); rank != no_process && !descends_from(rank)) {
      std::fprintf(stderr,
                   "minimpi: warning: another program of this rank's script is still running, so "
                   "this one is a world of one; if that is meant, unset %s\n",
                   job_variable);
    }
    return false;
  }
  if (!may_succeed(record, number < segment->header().settings.first_ranks)) {
    return false;
  }
  // We descend from the launcher, so if we can see it, we share its namespace.
  job.launcher_id = Presence::of_launcher(segment->descriptor()).holder();
  record.pid = job.launcher_id != no_process ? getpid() : no_process;
  // Under Yama, this lets the launcher's other descendants use cross-memory attach on us.
  prctl(PR_SET_PTRACER, job.launcher_id);
  settle_in(std::move(segment), process);
  return true;
}

}  // namespace

Home Job::home(int number) const {
  try {
    return segment->home(number);
  } catch (const Error& error) {
    // The caller may be a destructor, or hold a lock that others wait for.
    std::fprintf(stderr, "minimpi: cannot reach a spawned process: %s\n", error.what());
    _exit(error.code());
  }
}

void join_job() {
  if (!job.is_joined() && !join_launcher()) {
    settle_in(std::make_unique<Segment>(JobSettings{}), process_at(0));
    job.record->pid = getpid();
  }
}

bool try_to_join_job() {
  try {
    join_job();
  } catch (const Error&) {
    return false;
  }
  return true;
}

int node_of(ProcessIndex process) {
  return job.header->settings.nodes * job.header->address_of(process).rank /
         job.record_of(process).world_size;
}

std::string process_name(ProcessIndex process) {
  const auto [home, rank, world] = job.header->address_of(process);
  return world == 0 ? text("rank ", rank) : text("rank ", world, ".", rank);
}

}  // namespace minimpi
