// The three ways to show a History.
#pragma once

#include <ostream>
#include <string>

#include "trace/history.hpp"

namespace minimpi {

/// One page that needs no other file: page.html, the data, and the scripts.
void write_page(std::ostream& out, const History& history);

/// The Chrome trace-event format, which Perfetto opens.
void write_trace_events(std::ostream& out, const History& history);

/// The tables of --profile.
std::string describe_profile(const History& history);

}  // namespace minimpi
