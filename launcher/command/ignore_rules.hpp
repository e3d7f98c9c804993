// Reads the values of --ignore and --ignore-file. Each throws a Refusal for a bad one.
#pragma once

#include "job/plan.hpp"

namespace minimpi {

/// "KIND" or "KIND:PATTERN"
IgnoreRule read_ignore_rule(const std::string& words);
/// One on each line. Blank lines and comments are passed over.
std::vector<IgnoreRule> read_ignore_file(const std::string& path);

}  // namespace minimpi
