// Runs a job once, or as often as its flags ask.
#pragma once

#include "job/plan.hpp"

namespace minimpi {

/// Returns the launcher's exit code, once all the job's processes are gone.
int run_job(JobPlan plan);

}  // namespace minimpi
