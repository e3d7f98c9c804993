// Gives all members of a communicator one block of shared memory, or none of them.
#pragma once

#include <memory>

#include "objects/comm.hpp"
#include "segment/shared_block.hpp"

namespace minimpi {

/// Collective. If any member cannot have it, every member fails with MPI_ERR_NO_MEM.
std::unique_ptr<SharedBlock> share_block(Comm& comm, Count bytes, Budget budget = {});

}  // namespace minimpi
