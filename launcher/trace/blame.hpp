// Works out how long each call waited, and for which rank.
#pragma once

#include "trace/history.hpp"

namespace minimpi {

/// From its needs and collectives.
void assign_blame(History& history);

/// The end of those members that had begun when the span ended. A rank that leaves a collective
/// early, as a broadcast's root may, needed no others.
std::vector<History::Member>::const_iterator end_of_needed(
    const History& history, const std::vector<History::Member>& members, int span);

}  // namespace minimpi
