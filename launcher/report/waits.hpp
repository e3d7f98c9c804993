// Reads what the processes wait for: proves a deadlock, explains it, and says where each one is.
#pragma once

#include <optional>
#include <string>

#include "job/processes.hpp"
#include "report/places.hpp"

namespace minimpi {

/// The report, if no process can ever go on. Costs a load or two while any is awake.
std::optional<std::string> find_deadlock(const Processes& all, Places& places);

/// A table of all processes, waiting or not.
std::string tabulate_whereabouts(const Processes& all, Places& places);

}  // namespace minimpi
