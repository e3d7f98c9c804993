// Host lists, host files and mappings. They may name only this machine, and give the number of
// ranks where -n does not.
#pragma once

#include <string>
#include <vector>

namespace minimpi {

struct Slots {
  int count = 0;
  /// What was not understood, so that the count may be wrong.
  std::vector<std::string> doubts{};
};

/// Each refuses any other machine.
Slots slots_in_host_list(const std::string& list);
Slots slots_in_host_file(const std::string& path);

/// For a value of --map-by that starts with "ppr".
Slots slots_in_mapping(const std::string& mapping);

}  // namespace minimpi
