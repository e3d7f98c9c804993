// Recognises the names and addresses of this machine.
#pragma once

#include <string>

namespace minimpi {

/// Looks up no name, as that can take seconds where there is no network.
bool is_this_machine(const std::string& host);

}  // namespace minimpi
