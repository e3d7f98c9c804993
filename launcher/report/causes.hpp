// Works out from the processes' notes why they wait.
#pragma once

#include <map>

#include "finding/waiting.hpp"
#include "job/processes.hpp"

namespace minimpi {

using Waits = std::map<ProcessIndex, Waiting>;

constexpr const char* facing_sends_hint =
    "a send may wait for its receive; use MPI_Sendrecv, or post MPI_Irecv before sending";

/// Adds the causes and at most two hints. A cycle of waits counts as a cause only in a job that is
/// stuck.
void explain_waits(Finding& finding, const Processes& all, const Waits& waits);

}  // namespace minimpi
