// The standard lets any standard send, and any collective, wait for its receiver. The checker and
// the scheduler both use that freedom, so that a program which relies on buffering is seen to hang.
//
// Such a send leaves as usual, but is held until its receiver says that it was matched. So it can
// still be buffered after all, which the launcher asks for when the job is stuck; see
// launcher/run/stalls.hpp.
#pragma once

#include "message/observer.hpp"
#include "message/send.hpp"

namespace minimpi {

constexpr const char* ready_send_rule = "a ready send may start only once its receive is posted";

inline SendMode mode_of(const Send& send) {
  return traits_of(send.origin.function).send_mode;
}

/// Whether it would be buffered, and need not be.
bool may_go_unbuffered(const Send& send);
/// For Observer::on_send, if may_go_unbuffered().
void keep_unbuffered(Send& send);

/// Must be attached in every process of a job that does so.
Observer& unbuffered_sends();

}  // namespace minimpi
