// Makes the data of nonblocking messages, collectives and file accesses seem to move only when the
// program completes them. It really moves as usual.
//
// A result is hidden: as the call in which it came returns, it is set aside, and the buffer gets
// back what it held before. Data that has left cannot be called back. So its buffer is compared at
// the completion, and a change is an error.
#pragma once

#include "message/observer.hpp"

namespace minimpi {

/// `is_late` is asked about the current call, and told whether that starts a receive.
Observer& make_late_data(std::function<bool(bool receives)> is_late);

}  // namespace minimpi
