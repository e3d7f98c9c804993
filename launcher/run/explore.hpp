// mpiexec --explore: runs a job with one seed after another, until it fails.
#pragma once

#include <array>
#include <functional>

#include "job/plan.hpp"

namespace minimpi {

/// The descriptors that a job gets as its standard input, output and error.
using Redirection = std::array<int, 3>;
constexpr Redirection own_streams{0, 1, 2};

struct Outcome {
  int exit_code = 0;
  /// False if the launcher refused to start it.
  bool has_run = false;
  /// The signal with which the user ended it, or 0.
  int interruption = 0;
  std::uint64_t execution_hash = 0;
};

using JobRunner = std::function<Outcome(const JobPlan&, const Redirection&)>;

/// Returns the exit code of the first run that failed, or 0.
int explore(JobPlan plan, const JobRunner& run);

}  // namespace minimpi
