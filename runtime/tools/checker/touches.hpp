// The loads and stores of a program that was built with --check; see instrument/hooks.h.
#pragma once

#include "base/site.hpp"
#include "tools/instrument/hooks.h"
#include "tools/shared/ranges.hpp"

namespace minimpi {

// What the hooks do.
const unsigned char* share_filters();
void touch(AddressRange range, bool is_store, Site site);
void order_threads(minimpi_step step, minimpi_gate gate);

/// The site of the load or store that this thread is in, with its chain of callers.
Site with_callers(Site instruction);

/// Whether any code of this process was built so.
bool is_instrumented();

/// With a change of +1, has stores to the range shown to the checker, and maybe loads. A change of
/// -1 undoes that. Callers hold clock_mutex, as they do for the rest.
void watch(AddressRange range, bool includes_loads, int change);

/// Reports a load or store if it conflicts with a buffer that is in flight; see flights.cpp.
void check_against_flights(AddressRange range, bool is_store, Site site);
bool is_in_flight(AddressRange range);

/// For a thread's atomic step or lock, which other ranks may share. See windows.cpp.
void order_through_shared_windows();

/// Has the calling thread's latest loads and stores judged. For the start of each MPI call.
void settle_touches();

}  // namespace minimpi
