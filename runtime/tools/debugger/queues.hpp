// The observer behind `mpiexec --gdb`. A rank that the debugger has stopped cannot be asked about
// its queues, so each keeps a list of them in the segment.
#pragma once

#include "message/observer.hpp"

namespace minimpi {

Observer& make_queue_lister();

}  // namespace minimpi
