// Runs a job from its start to its end: waits for events, and hands each to the part that it is
// for. One thread, which sleeps in Streams::carry until there is output, a signal, or a check to
// make.
#pragma once

#include <csignal>
#include <functional>

#include "run/errands.hpp"

namespace minimpi {

/// The front process passes each signal on as the value of this one. The terminal sends its signals
/// to both processes, and Linux would merge two of one kind into one, which we might then ignore.
inline int relay_signal() {
  return SIGRTMIN;
}

struct Signals {
  pid_t front;
  /// Blocked, for the supervisor to read.
  sigset_t watched;
  /// The mask that mpiexec was started with, which the ranks get back.
  sigset_t earlier_mask;
};

/// Its process must be a subreaper, with no children of its own but the cloner's model.
class Supervisor {
 public:
  Supervisor(const JobPlan& plan, const Signals& signals, Cloner* cloner);

  Outcome run();

 private:
  void watch();
  void let_user_look_around();
  void end_processes();
  void let_ranks_save();
  void finish_output(Clock::time_point ended_at);

  /// Serves the job as long as `goes_on` holds, but no longer than `limit`.
  void serve_while(const std::function<bool()>& goes_on, Clock::duration limit);
  void serve(Clock::time_point until);
  void on_signal(int number, pid_t sender);
  void reap();
  void look_for_trouble();
  [[nodiscard]] pid_t model() const { return cloner_ != nullptr ? cloner_->model() : 0; }

  const JobPlan& plan_;
  pid_t front_;
  /// Null unless other runs are to follow.
  Cloner* cloner_;
  Descriptor signals_;
  Segment segment_;
  Processes processes_;
  Debugger::Output debugger_output_;
  Streams streams_;
  Places places_;
  Verdict verdict_;
  Worlds worlds_;
  Endings endings_;
  Debugger debugger_;
  Stalls stalls_;
  Errands errands_;

  /// The value of the launcher's bell when we last looked for errands.
  std::uint32_t errands_seen_ = 0;
  bool has_timed_out_ = false;
  bool was_cut_ = false;
  /// The signal with which the user ended the job, or 0.
  int interruption_ = 0;
  Clock::time_point interrupted_at_;
  /// The ranks get no more time, as after a second signal.
  bool is_urgent_ = false;
  /// It was Ctrl-C, which the terminal has already sent to every rank.
  bool is_interruption_shared_ = false;
};

}  // namespace minimpi
