// The standard lets any standard send, and any collective, wait for its receiver. The checker and
// the scheduler both use that freedom, so that a program which relies on buffering is seen to hang.
#pragma once

#include "message/send.hpp"
#include "message/wait_report.hpp"

namespace minimpi {

constexpr const char* ready_send_rule = "a ready send may start only once its receive is posted";

inline bool is_ready_send(const Send& send) {
  const std::string_view name = function_name(send.origin.signature);
  return name.starts_with("MPI_Rsend") || name.starts_with("MPI_Irsend");
}

inline bool may_go_unbuffered(const Send& send) {
  const std::string_view name = function_name(send.origin.signature);
  return channel_of(send.peer().context) != Channel::internal && !name.starts_with("MPI_Bsend") &&
         !name.starts_with("MPI_Ibsend");
}

inline void explain_unbuffered(const Send& send, const char* cause, WaitReport& report) {
  const std::string_view name = function_name(send.origin.signature);
  if (is_ready_send(send)) {
    report.hint(ready_send_rule);
  } else if (name != "MPI_Finalize" && send.is_synchronous &&
             send.buffer().bytes() <= eager_limit && !name.starts_with("MPI_Ssend") &&
             !name.starts_with("MPI_Issend")) {
    report.hint(
        text(cause, " makes ", name,
             " wait for its receiver, as any MPI may: a program must not rely on buffering"));
  }
}

}  // namespace minimpi
