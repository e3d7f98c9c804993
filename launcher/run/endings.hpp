// Judges how a process ended, and says it.
#pragma once

#include <optional>
#include <string>

#include "report/places.hpp"

namespace minimpi {

/// Why a job ends early.
struct Failure {
  int exit_code;
  /// Follows "mpiexec: ". May be empty.
  std::string report;
};

/// A fatal signal, as the process's own handler saw it.
struct Crash {
  int signal = 0;
  Stack stack;
};

/// "signal 11 (SIGSEGV: Segmentation fault)"
std::string describe_signal(int number);

/// Nothing for a proper end. `status` is that of waitpid.
std::optional<Failure> judge_ending(const Process& process, int status, const Crash& crash,
                                    Places& places);

}  // namespace minimpi
