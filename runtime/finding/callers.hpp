// Finds the chain of callers of the current MPI call. A call that no tool observes needs that only
// if it fails or waits for long.
#pragma once

#include "base/call.hpp"
#include "finding/chain.hpp"

namespace minimpi {

/// From now on the call's site stands for all its callers, if there is a launcher to read them.
/// The call must be this thread's. Other threads may enter the library meanwhile.
void note_callers(Call& call);

/// The chain behind a site of this process.
Chain callers_at(Site site);

/// The number of a chain, which is written down if it is new.
ChainNumber number_chain(const Chain& chain);

}  // namespace minimpi
