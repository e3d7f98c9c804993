// Makes a process tell the launcher where it crashed.
#pragma once

namespace minimpi {

/// For when the library is loaded.
void catch_early_crashes();
/// For when MPI starts.
void catch_crashes_again();

}  // namespace minimpi
