// Deals with a job that gets nowhere.
//
// Under --check and --seed, the ranks may be stuck only because their sends are kept from being
// buffered. A *trial* finds out: the stuck sends are buffered after all. If one of them is received
// later, the program relied on buffering. If the job just gets stuck again, buffering was not the
// cause, and the first deadlock is reported as it was. Under a debugger the user first gets to look
// at the ranks where they are stuck.
#pragma once

#include <set>

#include "report/waits.hpp"
#include "run/debugger.hpp"

namespace minimpi {

class Stalls {
 public:
  Stalls(const JobPlan& plan, const Processes& processes, Places& places, const Streams& streams,
         Verdict& verdict, Debugger& debugger)
      : plan_(plan),
        processes_(processes),
        places_(places),
        streams_(streams),
        verdict_(verdict),
        debugger_(debugger) {}

  /// Call several times a second.
  void look();
  void on_buffering_helped(int trial);
  /// For when all processes have ended.
  void conclude();

  /// Adds to a finding where each process is.
  Finding survey(Finding finding) {
    return minimpi::survey(std::move(finding), processes_, places_, vigil_);
  }

 private:
  struct Trial {
    Finding stall;
    Clock::time_point began;
    /// How much the ranks had written by then.
    std::uint64_t output;
  };

  void begin_trial(Finding stall);
  /// Reports the ranks as they were before the trial.
  void fail_before(const Trial& trial, Finding finding);
  [[nodiscard]] Sentence describe_withholding(const Finding& stall) const;
  void suspect(const Finding& suspicion);

  const JobPlan& plan_;
  const Processes& processes_;
  Places& places_;
  const Streams& streams_;
  Verdict& verdict_;
  Debugger& debugger_;
  Vigil vigil_;
  int trials_ = 0;
  /// Those that have not helped so far.
  std::map<int, Trial> open_trials_;
  /// Whether the debugger has stopped for the trial that is to come.
  bool has_paused_ = false;
  /// The places of each suspicion that was shown.
  std::set<std::set<std::string>> suspected_;
};

}  // namespace minimpi
