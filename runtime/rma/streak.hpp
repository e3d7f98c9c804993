// By cross-memory attach, each access enters the kernel, which costs far more than a short copy. So
// short accesses in a streak, on one window with no other MPI call between them, share that cost.
//
// The first is made at once. Later puts are collected, and leave together before the next other
// call does anything. Gets that move up through a page read the rest of it ahead.
#pragma once

#include "rma/window.hpp"

namespace minimpi {

/// Each is false if the caller has to make the access itself.
bool try_to_put_in_streak(const Buffer& from, const RemoteBuffer& to, Window& window);
bool try_to_get_in_streak(const RemoteBuffer& from, const Buffer& to, Window& window);

/// For the start of each call that is not plain. A streak keeps all calls from being so.
void end_streak_if_broken();

}  // namespace minimpi
