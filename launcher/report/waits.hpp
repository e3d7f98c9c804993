// Reads what the processes wait for: proves a deadlock, explains it, and says where each one is.
#pragma once

#include <optional>

#include "job/processes.hpp"
#include "report/places.hpp"
#include "report/vigil.hpp"

namespace minimpi {

/// Those of processes that a debugger holds, where we cannot look ourselves.
using KnownStacks = std::map<ProcessIndex, Stack>;

/// Nothing, unless no process can ever go on. Costs a load or two while any is awake.
std::optional<Finding> find_deadlock(const Processes& all, Places& places);

/// Adds to a finding what every process is doing, and why those that wait do so.
Finding survey(Finding finding, const Processes& all, Places& places, const Vigil& vigil,
               const KnownStacks& stacks = {});

}  // namespace minimpi
