// Finds a program's file, and looks at what it was built for.
#pragma once

#include <string>

namespace minimpi {

/// An absolute path. A bare name is sought in PATH, and then, like any relative one, in
/// `directory` and here. Throws a Refusal.
std::string find_executable(const std::string& name, const std::string& directory);

/// The library of another MPI that the file is linked to; empty if there is none.
std::string foreign_mpi_library(const std::string& path);

}  // namespace minimpi
