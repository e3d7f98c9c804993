// The front process, which the user started. It forks the supervisor, and passes signals on to it.
//
// There are two so that one is left to clean up, whichever of them is killed.
#pragma once

#include "job/plan.hpp"

namespace minimpi {

/// Returns the job's exit code, once all its processes are gone.
int run_job(const JobPlan& plan);

/// Prints why the launcher cannot go on, and returns the exit code for it.
int explain(const std::exception& obstacle);

}  // namespace minimpi
