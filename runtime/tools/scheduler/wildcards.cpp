#include "tools/scheduler/wildcards.hpp"

#include "message/transport.hpp"
#include "tools/scheduler/simulation.hpp"

namespace minimpi {
namespace {

bool may_compete(const Envelope& one, const Envelope& other) {
  const auto is_open = [](const Envelope& envelope) { return envelope.source() == MPI_ANY_SOURCE; };
  return one.context() == other.context() &&
         (is_open(one) || is_open(other) || one.source() == other.source()) &&
         (one.tag == MPI_ANY_TAG || other.tag == MPI_ANY_TAG || one.tag == other.tag);
}

Message* first_from(const Peer& peer, int rank) {
  return static_cast<Message*>(
      transport->messages.find(Envelope::of(peer.context, rank, peer.tag)));
}

}  // namespace

bool Parking::admit(Receive& receive) {
  const Peer& peer = receive.peer();
  if (receive.probed || channel_of(peer.context) != Channel::messages) {
    return false;
  }
  receive.envelope = peer.incoming();
  const bool is_open = peer.rank == MPI_ANY_SOURCE;
  if (is_open || std::ranges::any_of(parked_, [&](const Queued& earlier) {
        return may_compete(earlier.envelope, receive.envelope);
      })) {
    parked_.push_back(receive);
    named_ += is_open ? 0 : 1;
  }
  return is_open;
}

void Parking::match(Receive& receive, ProcessIndex sender) {
  receive.unlink();
  receive.probed =
      Ref<Message>(find_from(receive.peer(), sender), false);  // The queue's reference.
  transport->remove_waiting(*receive.probed);
  receive.seek_match();
}

bool Parking::hold(Receive& receive) {
  bool is_queued = false;
  bool has_rival = false;
  transport->receives.for_each([&](const Queued& other) {
    has_rival |= is_queued && may_compete(other.envelope, receive.envelope);
    is_queued |= &other == &receive;
  });
  if (has_rival || !receive.is_linked()) {
    return false;
  }
  if (is_queued) {
    transport->receives.erase(receive);
    parked_.push_front(receive);
  }
  held_.insert(&receive);
  return true;
}

bool Parking::settle() {
  bool has_moved = false;
  int left = 0;
  for (auto next = parked_.begin(); named_ > 0 && next != parked_.end();) {
    auto& receive = static_cast<Receive&>(*next);
    const auto earlier = std::ranges::subrange(parked_.begin(), next++);
    if (receive.peer().rank == MPI_ANY_SOURCE || held_.contains(&receive)) {
      continue;
    }
    if (std::ranges::none_of(earlier, [&](const Queued& other) {
          return may_compete(other.envelope, receive.envelope);
        })) {
      receive.unlink();
      receive.seek_match();
      has_moved = true;
    } else if (!senders(receive.peer(), &receive).empty()) {
      match(receive, receive.peer().process());
      has_moved = true;
    } else {
      ++left;
    }
  }
  named_ = left;
  return has_moved;
}

Options Parking::senders(const Peer& peer, const Receive* asker) {
  Options options;
  const bool is_open = peer.rank == MPI_ANY_SOURCE;
  if (transport->messages.find(peer.incoming()) == nullptr) {
    return options;
  }
  for (int rank = is_open ? 0 : peer.rank;
       rank < (is_open ? peer.comm->peer_count() : peer.rank + 1); ++rank) {
    const Message* message = first_from(peer, rank);
    if (message != nullptr && !is_taken_before(message->envelope, asker)) {
      options.push_back({number_of(message->packet.sender), false, arrival_time(*message)});
    }
  }
  return options;
}

bool Parking::is_taken_before(const Envelope& message, const Receive* asker) {
  for (const Queued& earlier : parked_) {
    if (&earlier == asker || earlier.envelope.accepts(message)) {
      return &earlier != asker;
    }
  }
  return false;
}

Message* find_from(const Peer& peer, ProcessIndex sender) {
  const auto& processes = peer.comm->peers().processes();
  return first_from(peer,
                    static_cast<int>(std::ranges::find(processes, sender) - processes.begin()));
}

}  // namespace minimpi
