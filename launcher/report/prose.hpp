// Turns a finding into the lines that the user reads. Nothing reads them after that.
#pragma once

#include <string>

#include "finding/finding.hpp"
#include "job/processes.hpp"
#include "report/callers.hpp"

namespace minimpi {

/// One of that finding's sentences, with its places.
std::string describe(const Sentence& words, const Finding& finding);

/// What follows "mpiexec: ".
std::string describe(const Finding& finding, const Processes& all);

/// "signal 11 (SIGSEGV: Segmentation fault)"
std::string describe_signal(int number);

}  // namespace minimpi
