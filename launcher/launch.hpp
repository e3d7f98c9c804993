#pragma once

namespace minimpi {

/// All of mpiexec: reads the command line, runs the job, and returns the exit code.
int launch(int argc, char** argv);

}  // namespace minimpi
