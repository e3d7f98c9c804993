// A process's side of asking the launcher for something.
#pragma once

#include <string>
#include <string_view>

#include "segment/record.hpp"

namespace minimpi {

/// Returns once the launcher has answered, with its answer in job.record->errand. Without a
/// launcher it only prints the words.
void run_errand(Errand::Kind kind, int number, std::string_view words);

/// Ends every process of the job. `report` follows "mpiexec: rank N ", and may hold marked sites.
/// Works before MPI_Init and without a launcher too.
[[noreturn]] void end_job(int exit_code, const std::string& report);

/// Prints a report of the same form, and goes on.
void warn(const std::string& report);

/// In a seeded job, returns once the launcher has passed on the lines that this process has
/// written. What it writes before its first call of this, or after MPI_Finalize, is kept back.
void settle_output();

}  // namespace minimpi
