// How groups that share no communicator yet agree on one: their leaders write to each other.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "message/transfer.hpp"

namespace minimpi {

/// Any process of the job, for the messages that are about `topic`.
Peer process_peer(ProcessIndex process, std::string_view topic);
/// Receives from whichever sends. The source in the status is the number of its ProcessIndex.
Peer any_process_peer(std::string_view topic);

/// A context, and the processes that it leads to.
struct Invitation {
  Context context = 0;
  std::vector<ProcessIndex> processes;

  [[nodiscard]] std::string encode() const;
  static Invitation decode(std::string_view encoded);

  void send(const Peer& peer) const;
  static Invitation receive(const Peer& peer);
};

/// For two leaders: each gets the other's processes, and both the same context.
Invitation swap_invitations(const Group& local, const Peer& other_leader);

/// Collective: the intercommunicator to which `leader` holds the invitation.
Ref<Comm> accept_together(Comm& local, int leader, const Invitation& invitation);
/// The same, but the leader gets the invitation from `meet`. If that fails, every member fails.
Ref<Comm> accept_from_leader(Comm& local, int leader, const std::function<Invitation()>& meet);

}  // namespace minimpi
