// The table of a report: what each rank is doing, and where.
#pragma once

#include <string>
#include <vector>

#include "finding/finding.hpp"
#include "job/processes.hpp"
#include "report/callers.hpp"

namespace minimpi {

struct Row {
  /// The call follows these words, if there is one.
  std::string words;
  std::string where{};
  ShownCall call{};
};

struct RankRows {
  ProcessIndex process;
  std::vector<Row> rows;
  /// What follows the rows.
  std::vector<Cells> callers{};
};

/// Ranks in the same state share their rows. If many are left, so do ranks that differ only in
/// their arguments, which then read "source=rank+1" or "count=*". Callers are listed once for all
/// the ranks that have them.
std::string tabulate(const Processes& all, const std::vector<RankRows>& ranks);

}  // namespace minimpi
