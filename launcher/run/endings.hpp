// Notes that a process has ended, and judges how.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "report/places.hpp"
#include "run/verdict.hpp"

namespace minimpi {

class Endings {
 public:
  Endings(const Segment& segment, Processes& processes, Places& places, Verdict& verdict)
      : segment_(segment), processes_(processes), places_(places), verdict_(verdict) {}

  /// The process's own handler saw a fatal signal. That counts only if the process then ends by it.
  void on_crash(const Process& process, int signal, Stack stack);
  /// What its latest fatal signal comes to, if the process ends by it.
  Failure describe_crash(const Process& process);
  /// `status` is that of waitpid.
  void on_end(Process& process, int status);
  /// For what waitpid does not tell: the end of a program behind a wrapper script or of an adopted
  /// parent, and that others wait for a process which never called MPI_Init.
  void look_for_quiet_ends();

 private:
  struct Crash {
    int signal = 0;
    Stack stack;
  };

  /// Nothing for a proper end.
  std::optional<Failure> judge(const Process& process, int status);

  const Segment& segment_;
  Processes& processes_;
  Places& places_;
  Verdict& verdict_;
  std::map<ProcessIndex, Crash> crashes_;
  /// Processes whose program was seen to be gone, while its wrapper script ran on.
  std::set<ProcessIndex> vanished_;
};

}  // namespace minimpi
