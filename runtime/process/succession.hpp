// Lets the script of each rank run one MPI program after another, each time as the same world.
#pragma once

namespace minimpi {

/// Call before the first use of the inbox. A later program waits here for all its ranks, as until
/// then the earlier one might take its messages.
void await_turn_of_program();

}  // namespace minimpi
