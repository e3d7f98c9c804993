// Values with units, and lists of numbers. Each throws a Refusal for one that it cannot read.
#pragma once

#include "job/plan.hpp"

namespace minimpi {

/// "500" runs, or "30s", "5min", "2h".
SearchLimit read_search_limit(const std::string& value);
/// "2us,10GB/s"
Link read_network(const std::string& value);
/// "1,2,4,...,64" or "1,2,3,...,8". They ascend.
std::vector<int> read_rank_counts(const std::string& value);

}  // namespace minimpi
