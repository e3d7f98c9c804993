// Transfers that go on with no request in the program's hands: it has freed the request, or the
// send is a buffered one. Every way of ending has to complete them.
#pragma once

#include <functional>

#include "message/request.hpp"
#include "objects/comm.hpp"

namespace minimpi {

using CommTest = std::function<bool(const Comm&)>;

/// Does nothing unless the request is pending on a communicator.
void leave_unattended(Request& request);

/// Waits until those on the chosen communicators are complete.
void complete_unattended(const CommTest& is_chosen);
/// Waits only for those that are receives with a message on its way.
void complete_unattended_arrivals(const CommTest& is_chosen);

/// Waits until all that this process has sent is in its receivers' inboxes.
void let_messages_leave();

}  // namespace minimpi
