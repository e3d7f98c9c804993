// The launcher's side of what processes ask of it; see Errand in segment/record.hpp.
#pragma once

#include "run/endings.hpp"
#include "run/stalls.hpp"
#include "run/worlds.hpp"

namespace minimpi {

class Errands {
 public:
  Errands(Processes& processes, Streams& streams, Places& places, Verdict& verdict, Worlds& worlds,
          Endings& endings, Debugger& debugger, Stalls& stalls)
      : processes_(processes),
        streams_(streams),
        places_(places),
        verdict_(verdict),
        worlds_(worlds),
        endings_(endings),
        debugger_(debugger),
        stalls_(stalls) {}

  /// Does what the process has asked, if anything.
  void serve(Process& process);
  void serve_all();
  [[nodiscard]] const std::vector<Told>& told() const { return told_; }

 private:
  Finding take_finding(const Process& process);
  void listen(const Process& process);
  void spawn(Errand& errand);

  Processes& processes_;
  Streams& streams_;
  Places& places_;
  Verdict& verdict_;
  Worlds& worlds_;
  Endings& endings_;
  Debugger& debugger_;
  Stalls& stalls_;
  std::vector<Told> told_;
};

}  // namespace minimpi
