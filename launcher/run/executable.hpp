// Finds a program's file, and looks at what it was built for.
#pragma once

#include <string>
#include <vector>

namespace minimpi {

/// An absolute path. A bare name is sought in PATH, and then, like any relative one, in
/// `directory` and here. Throws a Refusal.
std::string find_executable(const std::string& name, const std::string& directory);

/// The shared libraries that the file itself names; none for a script.
std::vector<std::string> needed_libraries(const std::string& path);

}  // namespace minimpi
