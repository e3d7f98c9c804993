// The observer behind `mpiexec --seed`.
#pragma once

#include "message/observer.hpp"

namespace minimpi {

Observer& make_scheduler();

}  // namespace minimpi
