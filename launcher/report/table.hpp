// The table of a report: what each rank is doing, and where.
#pragma once

#include <string>
#include <vector>

#include "job/processes.hpp"

namespace minimpi {

struct Row {
  std::string what;
  std::string where;

  auto operator<=>(const Row&) const = default;
};

struct RankRows {
  int process;
  std::vector<Row> rows;
};

/// Ranks in the same state share their rows. If many are left, so do ranks that differ only in
/// their arguments, which then read "source=rank+1" or "count=*".
std::string tabulate(const Processes& all, const std::vector<RankRows>& ranks);

}  // namespace minimpi
