// This process's place in its job.
#pragma once

#include <string>
#include <vector>

#include "segment/layout.hpp"

namespace minimpi {

class Segment;

/// Plain pointers into the segment, which stays mapped until the process ends.
struct Job {
  Segment* segment = nullptr;
  Header* header = nullptr;
  ProcessIndex process{};
  Mailbox* mailbox = nullptr;
  ProcessRecord* record = nullptr;
  /// The first ranks' mailboxes lie side by side, so finding one needs no table.
  int first_ranks = 0;
  Mailbox* first_mailboxes = nullptr;
  /// The process that joined. A child that it forks inherits all this, but is no rank.
  pid_t own_id = 0;
  /// `no_process` if there is none, or it is in another PID namespace.
  pid_t launcher_id = no_process;

  /// Ends the process if the home cannot be mapped.
  [[nodiscard]] Home home(int number) const;
  [[nodiscard]] int home_number(ProcessIndex other) const {
    return number_of(other) < first_ranks ? number_of(other) : header->address_of(other).home;
  }
  [[nodiscard]] Mailbox& mailbox_of(ProcessIndex other) const {
    if (number_of(other) < first_ranks) [[likely]] {
      return first_mailboxes[number_of(other)];
    }
    return *home(home_number(other)).mailbox;
  }
  [[nodiscard]] ProcessRecord& record_of(ProcessIndex other) const {
    return *home(home_number(other)).record;
  }

  [[nodiscard]] bool is_joined() const { return segment != nullptr; }
  [[nodiscard]] bool has_launcher() const { return is_joined() && header->settings.launcher != 0; }
};

inline Job job;

/// A process's entry in a table by home, which grows with the job.
template <class Entry>
Entry& entry_for(std::vector<Entry>& table, ProcessIndex process) {
  const auto home = static_cast<std::size_t>(job.home_number(process));
  if (home >= table.size()) [[unlikely]] {
    table.resize(job.header->homes);
  }
  return table[home];
}

/// Takes the place that the launcher gave this process, or makes a job of one. Does nothing the
/// second time.
void join_job();
/// The same, for one who has an error to report already. Returns whether it has a place.
bool try_to_join_job();

/// The pretended node that a process is on; 0 without --nodes.
int node_of(ProcessIndex process);

/// What reports call a process: "rank 3", or "rank 1.3" in the first spawned world.
std::string process_name(ProcessIndex process);

}  // namespace minimpi
