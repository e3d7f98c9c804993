// A rank's side of findings: makes them, and hands them to the launcher.
#pragma once

#include "finding/finding.hpp"
#include "finding/waiting.hpp"

namespace minimpi {

/// "rank 3", as a part of a sentence.
Sentence::Part named_rank(ProcessIndex process);

/// A call of this process that is under way.
ShownCall show_call(const Call& call);

/// The same for the current call, with its chain of callers.
ShownCall show_current_call();

/// For a mistake that lets the job go on. Its calls are those that `summary` names.
[[gnu::cold]] void report(FindingKind kind, Severity severity, const Sentence& summary,
                          const char* hint = nullptr);

/// Ends every process of the job. Works before MPI_Init and without a launcher too.
[[noreturn]] void end_job(int exit_code, Finding finding);

/// Publishes this process's WaitNote. See there for `bell`.
void leave_note(Waiting waiting, int blocked_threads, std::uint32_t bell);

}  // namespace minimpi
