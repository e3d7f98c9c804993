// The standard lets any standard send, and any collective, wait for its receiver. The checker and
// the scheduler both use that freedom, so that a program which relies on buffering is seen to hang.
#pragma once

#include "message/send.hpp"
#include "message/wait_report.hpp"

namespace minimpi {

constexpr const char* ready_send_rule = "a ready send may start only once its receive is posted";

inline SendMode mode_of(const Send& send) {
  return traits_of(send.origin.function).send_mode;
}

inline bool may_go_unbuffered(const Send& send) {
  return channel_of(send.peer().context) != Channel::internal &&
         mode_of(send) != SendMode::buffered;
}

inline void explain_unbuffered(const Send& send, const char* cause, WaitReport& report) {
  const bool is_finalizing = send.peer().comm->context() == context_of(FixedContext::finalize);
  if (mode_of(send) == SendMode::ready) {
    report.hint(sentence(ready_send_rule));
  } else if (send.is_synchronous && mode_of(send) != SendMode::synchronous &&
             send.buffer().bytes() <= eager_limit && !is_finalizing) {
    report.hint(
        text(cause, " makes ", function_name(send.origin.function),
             " wait for its receiver, as any MPI may: a program must not rely on buffering"));
  }
}

}  // namespace minimpi
