// How processes stop talking to each other without losing what is in flight.
#pragma once

#include "message/unattended.hpp"

namespace minimpi {

/// Collective over `everyone`: completes the unattended transfers on the chosen communicators.
/// Among `everyone`, those that nothing has matched by now never will be, and are left.
/// `meanwhile` runs when all that the members sent each other has arrived, and none has gone on.
void part(Comm& everyone, const CommTest& is_chosen, void (*meanwhile)() = nullptr);

}  // namespace minimpi
