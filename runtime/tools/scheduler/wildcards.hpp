// Receives whose match is not up to the transport. One from MPI_ANY_SOURCE is *parked* until the
// scheduler has chosen its sender. So is any later one that might take a message from under it, as
// a message goes to the first posted receive that accepts it.
#pragma once

#include <set>

#include "message/receive.hpp"
#include "tools/scheduler/choice.hpp"

namespace minimpi {

class Parking {
 public:
  /// Parks it if need be. True if it needs a choice.
  bool admit(Receive& receive);
  /// Gives a parked receive the first message from that process.
  static void match(Receive& receive, ProcessIndex sender);
  /// Parks an unmatched receive until let_go(), unless a later one would then take its message.
  bool hold(Receive& receive);
  void let_go(const Receive& receive) { held_.erase(&receive); }
  /// Moves on those that name their source, and no longer wait behind a wildcard. True if any did.
  bool settle();

  /// The senders from whom `peer` could take a message now, the lowest first. A parked receive that
  /// comes before `asker` has first pick; a probe comes after all.
  Options senders(const Peer& peer, const Receive* asker);

 private:
  bool is_taken_before(const Envelope& message, const Receive* asker);

  List<Queued> parked_;
  std::set<const Receive*> held_;
  /// At least the number of parked receives that name their source.
  int named_ = 0;
};

/// The first waiting message from that process that `peer` accepts, or null.
Message* find_from(const Peer& peer, ProcessIndex sender);

}  // namespace minimpi
