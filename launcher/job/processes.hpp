// The processes of a job, and what reports call them.
#pragma once

#include <sys/types.h>

#include <deque>
#include <string>
#include <vector>

#include "base/sentence.hpp"
#include "segment/segment.hpp"

namespace minimpi {

struct Process {
  /// Its place in the segment, and among the Processes.
  ProcessIndex index;
  /// 0 for the first ranks; each spawn makes another.
  int world;
  int rank;
  ProcessRecord* record;
  Mailbox* mailbox;
  /// The process that we started; 0 once it has ended.
  pid_t child = 0;
  bool is_under_gdb = false;
  /// It started the launcher, to spawn. Then `child` is no child of ours.
  bool is_adopted = false;
  /// The descriptor of the segment.
  int segment = -1;

  [[nodiscard]] bool is_live() const { return child != 0; }
  /// The one that runs the program, even behind a wrapper script. It may have ended and its id have
  /// passed on, so this is only for looking.
  [[nodiscard]] pid_t program() const;
  /// Reaches only our child, or a process that the kernel shows to hold this place in the job.
  void signal_program(int number) const;
  /// "3", or "1.3" in the first spawned world.
  [[nodiscard]] std::string label() const {
    return world == 0 ? text(rank) : text(world, ".", rank);
  }
  [[nodiscard]] std::string name() const { return "rank " + label(); }
  [[nodiscard]] Sentence::Part mention() const {
    return {Sentence::Part::Type::rank, name(), {index}};
  }
};

/// All that the job has had, those that have ended too. Adding one moves no other.
class Processes {
 public:
  /// It takes the next index, or that of an ended process.
  void add(const Process& process) {
    (number_of(process.index) < count() ? (*this)[process.index] : all_.emplace_back()) = process;
  }
  [[nodiscard]] int count() const { return static_cast<int>(all_.size()); }

  Process& operator[](ProcessIndex index) { return all_[number_of(index)]; }
  const Process& operator[](ProcessIndex index) const { return all_[number_of(index)]; }
  [[nodiscard]] auto begin() { return all_.begin(); }
  [[nodiscard]] auto end() { return all_.end(); }
  [[nodiscard]] auto begin() const { return all_.begin(); }
  [[nodiscard]] auto end() const { return all_.end(); }

 private:
  std::deque<Process> all_;
};

/// "rank 3", "ranks 0-5, 9" or "ranks 1, 3, ..., 127". The indices ascend.
std::string name_ranks(const Processes& processes, const std::vector<ProcessIndex>& indices);

}  // namespace minimpi
