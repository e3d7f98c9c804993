// The observers behind `mpiexec --check`. Each finds one family of mistakes.
#pragma once

#include "message/observer.hpp"

namespace minimpi {

Observer& make_message_checker();
Observer& make_buffer_checker();
Observer& make_collective_checker();
Observer& make_window_checker();
Observer& make_leak_checker();
/// For `--check-nan`.
Observer& make_nan_checker();
/// Shows buffers to AddressSanitizer or Valgrind. Null if the process has neither.
Observer* make_sanitizer_guide();

}  // namespace minimpi
