// The forms in which a history is shown.
#pragma once

#include <ostream>

#include "trace/analysis.hpp"

namespace minimpi {

constexpr const char* crowded_note =
    "the ranks outnumber the cores, so much of their waiting is for a core; --simulate gives each "
    "one";

/// The tables of --profile.
std::string describe_profile(const History& history, const Analysis& analysis);

/// One HTML file, with its data and scripts.
void write_page(std::ostream& out, const History& history, const Analysis& analysis);

/// Chrome's trace-event format; docs/tracing.md describes the fields.
void write_trace_events(std::ostream& out, const History& history);

}  // namespace minimpi
