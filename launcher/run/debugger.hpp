// mpiexec --gdb: one gdb, attached to each of the chosen ranks.
//
// Those ranks wait when they have loaded the library, so a wrapper script or an interpreter may
// come first. Once all are there we start gdb with gdb_commands.py, which attaches. That script
// asks us questions over a pipe, a line each, and we answer over another, ending with a zero byte:
//
//   attached                     the ranks may go on
//   frame RANK ADDRESS...        the depth of the first frame that is the program's own
//   stacks [RANK ADDRESS...;]... where all ranks are, given the stacks of those that gdb holds
//   queues [RANK]...             their pending sends, receives and messages
#pragma once

#include <csignal>

#include "report/waits.hpp"
#include "run/verdict.hpp"

namespace minimpi {

class Debugger {
 public:
  /// An editor's gdb keeps our standard output to itself. So this comes before Streams.
  struct Output {
    explicit Output(const JobPlan& plan);
    /// What gdb writes to, if that is not our own standard output.
    Descriptor for_gdb;
  };

  /// `signal_mask` is the one that the launcher itself was started with.
  Debugger(const JobPlan& plan, const Output& output, const Processes& processes, Streams& streams,
           Places& places, Verdict& verdict, const sigset_t& signal_mask)
      : plan_(plan),
        output_(output),
        processes_(processes),
        streams_(streams),
        places_(places),
        verdict_(verdict),
        signal_mask_(signal_mask) {}

  /// Does what is due: starts gdb, answers it, or brings back its prompt.
  void serve();
  /// Brings up the prompt, in that process if gdb has it.
  void stop_at(const std::vector<ProcessIndex>& processes);
  void on_child_end(pid_t child);

  [[nodiscard]] bool is_running() const { return gdb_ != 0; }
  /// Whether gdb holds a rank.
  [[nodiscard]] bool is_any_stopped() const;

 private:
  void start();
  std::string answer(const std::string& question);
  std::string describe_queues(const std::vector<ProcessIndex>& ranks);
  void look_for_waits_in_vain();

  const JobPlan& plan_;
  const Output& output_;
  const Processes& processes_;
  Streams& streams_;
  Places& places_;
  Verdict& verdict_;
  sigset_t signal_mask_;

  pid_t gdb_ = 0;
  bool has_started_ = false;
  bool has_attached_ = false;
  Descriptor questions_;
  Descriptor answers_;
  std::string unread_;
  /// Since when gdb has let a rank run that cannot get anywhere.
  Clock::time_point in_vain_since_ = Clock::now();
};

}  // namespace minimpi
