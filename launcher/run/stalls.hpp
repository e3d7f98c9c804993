// Deals with a job that gets nowhere.
//
// Under --check and --seed, the ranks may be stuck only because their sends are kept from being
// buffered. A *trial* finds out: the stuck sends are buffered after all. If one of them is received
// later, the program relied on buffering. If the job just gets stuck again, buffering was not the
// cause, and the first deadlock is reported as it was.
#pragma once

#include <set>

#include "report/waits.hpp"
#include "run/debugger.hpp"

namespace minimpi {

class Stalls {
 public:
  Stalls(const JobPlan& plan, const Processes& processes, Places& places, Verdict& verdict,
         Debugger& debugger)
      : plan_(plan),
        processes_(processes),
        places_(places),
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
  void begin_trial(Finding stall);
  void suspect(const Finding& suspicion);

  const JobPlan& plan_;
  const Processes& processes_;
  Places& places_;
  Verdict& verdict_;
  Debugger& debugger_;
  Vigil vigil_;
  int trials_ = 0;
  /// The stall before each trial that has not helped so far.
  std::map<int, Finding> open_trials_;
  /// The places of each suspicion that was shown.
  std::set<std::set<std::string>> suspected_;
};

}  // namespace minimpi
