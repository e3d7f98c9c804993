// Which findings `--ignore` drops.
#pragma once

#include "finding/finding.hpp"
#include "job/plan.hpp"

namespace minimpi {

bool is_ignored(const Finding& finding, const std::vector<IgnoreRule>& rules);

}  // namespace minimpi
