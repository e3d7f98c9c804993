// Works out how long each call waited, and for which rank.
#pragma once

#include "trace/history.hpp"

namespace minimpi {

/// From its needs and collectives.
void assign_blame(History& history);

/// For each process, how long it kept the others waiting. Whenever it was waiting itself, that goes
/// to the one that it waited for, and so on.
std::vector<std::int64_t> trace_blame_to_roots(const History& history);

/// The end of those members that had begun when the span ended. A rank that leaves a collective
/// early, as a broadcast's root may, needed no others.
std::vector<History::Member>::const_iterator end_of_needed(
    const History& history, const std::vector<History::Member>& members, int span);

}  // namespace minimpi
