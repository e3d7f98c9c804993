// Records the program's calls and messages for --trace and --profile; see protocol/trace.hpp.
#pragma once

#include "message/observer.hpp"

namespace minimpi {

/// For a job whose settings have room for a trace. It lives as long as the process.
Observer& make_tracer();

}  // namespace minimpi
