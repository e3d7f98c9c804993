// Decides whether this process has a shared heap, and whether malloc uses it.
#pragma once

namespace minimpi {

/// Call once, when the tools have set the policy.
void start_heap();

}  // namespace minimpi
