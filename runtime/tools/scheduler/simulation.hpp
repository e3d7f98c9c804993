// mpiexec --simulate. Each process has a clock, which advances by its own processor time between
// MPI calls, and by a model of each message, collective and access to a window. Choices are decided
// in the order of those clocks. Times are in nanoseconds.
#pragma once

#include "message/observer.hpp"
#include "message/receive.hpp"
#include "tools/scheduler/choice.hpp"

namespace minimpi {

/// Also attaches the observer that keeps the clock.
std::unique_ptr<Strategy> make_simulation();
/// Must be the last observer to hear of a return, so that no tool's work counts as the program's.
Observer& make_clock_starter();

// Outside a simulation these give 0, or do nothing.

std::int64_t arrival_time(const Message& message);
std::int64_t completion_time(const Request& request);
/// When the lock that the action takes was last given back.
std::int64_t unlock_time(const SharedAction& action);
void note_unlock(const SharedAction& lock);

}  // namespace minimpi
