// Works out from the processes' notes why they wait.
#pragma once

#include <map>

#include "finding/waiting.hpp"
#include "job/processes.hpp"

namespace minimpi {

using Waits = std::map<ProcessIndex, Waiting>;

/// Adds the causes and hints. A cycle of waits counts as a cause only in a deadlock.
void explain_waits(Finding& finding, const Processes& all, const Waits& waits);

}  // namespace minimpi
