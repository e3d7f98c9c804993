// Host lists and host files, which may name only this machine.
#pragma once

#include <string>

namespace minimpi {

/// Each returns how many slots the hosts have in all, and refuses any other machine.
int slots_in_host_list(const std::string& list);
int slots_in_host_file(const std::string& path);

}  // namespace minimpi
