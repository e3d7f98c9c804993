// Starts the processes of a job, serves and watches them, and ends them all when one fails.
// One thread, which sleeps in Streams::carry until there is output, a signal, or a check to make.
#pragma once

#include <csignal>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "job/plan.hpp"
#include "report/places.hpp"
#include "report/tally.hpp"
#include "run/endings.hpp"
#include "run/starter.hpp"
#include "run/streams.hpp"
#include "system/descriptor.hpp"

namespace minimpi {

/// Carries the number of a signal that the front process got. Sent as itself, that one could merge
/// with the terminal's copy, which the supervisor ignores.
inline int relay_signal() {
  return SIGRTMIN;
}

struct Signals {
  pid_t front;
  /// Blocked, for the supervisor to read.
  sigset_t watched;
  sigset_t earlier_mask;
};

/// Its process must be a subreaper, with no children of its own.
class Supervisor {
 public:
  Supervisor(const JobPlan& plan, const Signals& signals);

  /// Returns the job's exit code.
  int run();
  [[nodiscard]] std::uint64_t execution_hash() const { return segment_.header().execution_hash; }

 private:
  /// Returns the index of the first process.
  int start_world(const std::vector<Program>& programs, std::string_view greeting);
  void adopt_parent();
  void release_parent();
  void watch();
  void end_processes();
  void finish_output(Clock::time_point ended_at);

  /// Serves the job as long as `goes_on` holds, but no longer than `limit`.
  void serve_while(const std::function<bool()>& goes_on, Clock::duration limit);
  void serve(Clock::time_point until);
  void on_signal(int number, pid_t sender);
  void reap();
  void on_end(Process& process, int status);
  void serve_errand(const Process& process);
  void serve_spawn(Errand& errand);
  void look_for_trouble();

  void fail(Failure failure);
  void say(const std::string& report);
  void signal_all(int number);
  [[nodiscard]] bool is_any_live() const { return segment_.header().live_processes > 0; }
  [[nodiscard]] bool is_any_child_live() const;

  const JobPlan& plan_;
  pid_t front_;
  Descriptor signals_;
  Segment segment_;
  Streams streams_;
  Starter starter_;
  Processes processes_;
  Places places_;
  Tally findings_;

  std::map<int, Crash> crashes_;
  /// Processes whose program was seen to be gone, while its wrapper script ran on.
  std::set<int> vanished_;
  std::uint32_t errands_seen_ = 0;
  /// The first one; any after it are taken for its consequences.
  std::optional<Failure> failure_;
  /// Whose that is, if it came after MPI_Finalize. No seed orders those, so the lowest rank counts.
  int failed_at_exit_ = 0;
  bool must_end_ = false;
  /// The signal with which the user ended the job, or 0.
  int interruption_ = 0;
  /// The terminal has already sent it to every process.
  bool is_interruption_shared_ = false;
};

}  // namespace minimpi
