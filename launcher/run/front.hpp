// The front process, which the user started. It forks a supervisor for each run, and passes signals
// on to them.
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

  /// Returns the id of the run's supervisor.
  pid_t start(const JobPlan& plan, const Redirection& redirection);
  /// Returns once all the processes of one run are gone.
  std::pair<pid_t, Outcome> wait_for_any();
  Outcome run(const JobPlan& plan);
  /// Ends the runs that are under way. They must still be waited for.
  void cancel_all() const;
  /// They are cancelled at that time.
  void set_deadline(std::optional<Clock::time_point> deadline) { deadline_ = deadline; }

  /// The signal with which the user has ended the runs, or 0.
  [[nodiscard]] int interruption() const { return interruption_; }

 private:
  void relay_next_signal();
  void relay(int number) const;

  Signals signals_;
  /// Each supervisor, and the file to which it writes its Outcome.
  std::map<pid_t, Descriptor> running_;
  std::optional<Clock::time_point> deadline_;
  int interruption_ = 0;
};

/// Prints why the launcher cannot go on, and returns the exit code for it.
int explain(const std::exception& obstacle);

}  // namespace minimpi
