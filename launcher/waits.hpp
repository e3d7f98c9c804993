// Reads what the processes wait for: proves a deadlock, explains it, and says where each one is.
#pragma once

#include <optional>
#include <string>

#include "places.hpp"
#include "roster.hpp"

namespace minimpi {

/// The report, if no process can ever go on. Costs a load or two while any is awake.
std::optional<std::string> find_deadlock(const Roster& roster, Places& places);

/// A table of all processes, waiting or not.
std::string tabulate_whereabouts(const Roster& roster, Places& places);

}  // namespace minimpi
