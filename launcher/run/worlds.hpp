// Starts the processes of a job, one MPI_COMM_WORLD at a time, and signals them.
#pragma once

#include <string_view>
#include <vector>

#include "job/admissions.hpp"
#include "run/starter.hpp"
#include "run/streams.hpp"

namespace minimpi {

class Worlds {
 public:
  /// `signal_mask` is the one that the launcher itself was started with.
  Worlds(const JobPlan& plan, const Segment& segment, Processes& processes, Streams& streams,
         const sigset_t& signal_mask, Cloner* cloner)
      : plan_(plan),
        segment_(segment),
        processes_(processes),
        streams_(streams),
        admissions_(segment, processes),
        starter_(plan, segment, signal_mask, cloner) {}

  /// Returns the first of the new processes. Throws a Refusal.
  ProcessIndex start(const std::vector<Program>& programs, std::string_view greeting);

  /// A program that runs without a launcher starts one in order to spawn. This makes it rank 0.
  void adopt_parent();
  /// Lets an adopted parent end. It is the command that the user ran, so it must end last.
  void release_parent();

  /// Not to an adopted parent.
  void signal_all(int number) const;
  /// Sends SIGTERM. A wrapper that would die of it, and take its program along, is only stopped.
  void ask_to_save() const;
  /// Lets those wrappers have their SIGTERM.
  void end_wrappers() const;
  [[nodiscard]] bool is_any_live() const { return segment_.header().live_processes > 0; }
  [[nodiscard]] bool is_any_child_live() const;
  [[nodiscard]] int count() const { return worlds_; }

 private:
  const JobPlan& plan_;
  const Segment& segment_;
  Processes& processes_;
  Streams& streams_;
  Admissions admissions_;
  Starter starter_;
  int worlds_ = 0;
};

}  // namespace minimpi
