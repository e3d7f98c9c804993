// A process's side of asking the launcher for something.
#pragma once

#include <string_view>

#include "segment/record.hpp"

namespace minimpi {

/// Needs a launcher. Returns once that has answered, with its answer in job.record->errand.
void run_errand(Errand::Kind kind, int number, std::string_view words);

/// Where the launcher orders the output, returns once the launcher has passed on the lines that
/// this process has written. What it writes before its first call of this, or after MPI_Finalize,
/// is kept back.
void settle_output();

}  // namespace minimpi
