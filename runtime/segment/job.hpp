// This process's place in its job.
#pragma once

#include <string>

#include "segment/layout.hpp"

namespace minimpi {

class Segment;

/// Plain pointers into the segment, which stays mapped until the process ends.
struct Job {
  Segment* segment = nullptr;
  Header* header = nullptr;
  Mailbox* mailboxes = nullptr;
  ProcessIndex process{};
  Mailbox* mailbox = nullptr;
  ProcessRecord* record = nullptr;

  [[nodiscard]] Mailbox& mailbox_of(ProcessIndex other) const {
    return mailboxes[number_of(other)];
  }
  [[nodiscard]] ProcessRecord& record_of(ProcessIndex other) const {
    return header->records[number_of(other)];
  }
  /// The processes that the launcher has started so far have the numbers below this.
  [[nodiscard]] int processes_started() const;

  [[nodiscard]] bool is_joined() const { return segment != nullptr; }
  [[nodiscard]] bool has_launcher() const { return is_joined() && header->settings.launcher != 0; }
};

inline Job job;

/// Takes the place that the launcher gave this process, or makes a job of one. Does nothing the
/// second time.
void join_job();

/// For a thread that is about to end the process. Valgrind's search for leaks reads all writable
/// memory, which would allocate the whole segment. Does nothing while other threads may be in MPI.
void spare_valgrind();

/// What reports call a process: "rank 3", or "rank 1.3" in the first spawned world.
std::string process_name(ProcessIndex process);

}  // namespace minimpi
