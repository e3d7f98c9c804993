// The front process, which the user started. It forks a supervisor for each run, and passes signals
// on to them. The supervisor of a search's run stays for the next, and with it its model.
//
// There are two so that one is left to clean up, whichever of them is killed.
#pragma once

#include <array>
#include <map>

#include "run/supervisor.hpp"

namespace minimpi {

/// The descriptors that a job gets as its standard input, output and error.
using Redirection = std::array<int, 3>;
constexpr Redirection own_streams{0, 1, 2};

class Front {
 public:
  Front();
  Front(const Front&) = delete;
  Front& operator=(const Front&) = delete;
  ~Front() { dismiss_idle(); }

  /// Returns the id of the run's supervisor.
  pid_t start(const JobPlan& plan, const Redirection& redirection);
  /// The same for one of many runs. The plan must be the same for all of them.
  pid_t start_varied(const JobPlan& plan, const Variation& variation,
                     const Redirection& redirection);
  /// Returns once all the processes of one run are gone.
  std::pair<pid_t, Outcome> wait_for_any();
  Outcome run(const JobPlan& plan);
  /// Ends the runs that are under way. They must still be waited for.
  void cancel_all() const;

  /// The signal with which the user has ended the runs, or 0.
  [[nodiscard]] int interruption() const { return interruption_; }

 private:
  /// How we talk to one supervisor.
  struct Line {
    /// Holds its Outcome, or the order for its next run.
    Descriptor file = scratch_file();
    /// Pipes, only to one that stays. It answers each order twice: as it takes it, and when it is
    /// done.
    Descriptor orders{};
    Descriptor answers{};
  };

  pid_t fork_supervisor(const Redirection& redirection, Line line,
                        const std::function<int(const Line&)>& work);
  void dismiss_idle();
  void take_signal(int number);
  void relay(int number) const;

  Signals signals_;
  std::map<pid_t, Line> running_;
  std::map<pid_t, Line> idle_;
  int interruption_ = 0;
};

/// Prints why the launcher cannot go on, and returns the exit code for it.
int explain(const std::exception& obstacle);

}  // namespace minimpi
