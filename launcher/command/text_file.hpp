// Reads a file that a user has typed.
#pragma once

#include <string>
#include <vector>

namespace minimpi {

/// Without their ends, of any system's kind, or a byte order mark. A Refusal calls the file `what`.
std::vector<std::string> read_lines(const std::string& path, const char* what);

}  // namespace minimpi
