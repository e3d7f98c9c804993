// The observers behind `mpiexec --seed`, `--explore`, `--replay` and `--simulate`.
#pragma once

namespace minimpi {

void attach_scheduler();

}  // namespace minimpi
