// Writes findings as a log of SARIF 2.1.0, the format in which CI services take annotations.
#pragma once

#include <string>
#include <vector>

#include "finding/finding.hpp"
#include "job/processes.hpp"

namespace minimpi {

struct ShownFinding {
  Finding finding;
  /// As the terminal had it.
  std::string prose;
  Clock::time_point time = Clock::now();
};

std::string sarif_log(const std::vector<ShownFinding>& findings, const Processes& all);

}  // namespace minimpi
