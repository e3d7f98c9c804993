// Sets the policy, and attaches the observers, that the launcher's flags ask for.
#pragma once

namespace minimpi {

/// Called once, when the process has joined its job.
void attach_tools();

}  // namespace minimpi
