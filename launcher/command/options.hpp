// mpiexec's command line, in the dialects of both MPICH and Open MPI.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/plan.hpp"

namespace minimpi {

/// Nothing after --help or --version, which it answers itself. Throws a Refusal.
std::optional<JobPlan> read_command_line(const std::vector<std::string>& arguments);

}  // namespace minimpi
