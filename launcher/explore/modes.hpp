// The flags that run a job more than once. Each returns the launcher's exit code.
#pragma once

#include "explore/runs.hpp"

namespace minimpi {

/// A search has found no failure, but has not shown that there is none.
constexpr int exit_incomplete = 3;

/// --explore N: one seed after another, until one fails.
int explore_seeds(Runs& runs);
/// --explore all
int explore_all(Runs& runs);
/// --scaling: a simulation for each number of ranks.
int measure_scaling(Runs& runs);

}  // namespace minimpi
