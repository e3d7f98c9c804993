#include "message/probe.hpp"

#include "message/calls.hpp"

namespace minimpi {
namespace {

/// Many programs probe until a nonblocking barrier completes, and then begin the next such round
/// with the same tag. They must hear of the barrier first, or they take the next round's messages.
bool gives_way_to_barrier(Comm& comm) {
  const Request* barrier = comm.latest_barrier;
  if (barrier == nullptr || !barrier->is_complete() || barrier->is_seen_complete) {
    return false;
  }
  comm.latest_barrier = nullptr;  // Only once, as the program may never test the barrier.
  return true;
}

/// Null if none is found, or the peer is MPI_PROC_NULL.
Message* look(const Peer& peer, bool may_wait, MPI_Status* status) {
  if (peer.is_null()) {
    proc_null_status.write(status);
    return nullptr;
  }
  Message* found = nullptr;
  const auto is_there = [&] {
    found = static_cast<Message*>(transport->messages.find(peer.incoming()));
    return found != nullptr;
  };
  const auto explain = [&](WaitReport& report) { peer.explain_awaited(report); };
  if (is_arbitrated() && channel_of(peer.context) == Channel::messages) [[unlikely]] {
    found = arbiter->pick_message(peer, may_wait, explain);
  } else if (may_wait) {
    wait_until(is_there, explain);
  } else if (poll(is_there, explain) && gives_way_to_barrier(*peer.comm)) {
    found = nullptr;
  }
  if (found != nullptr) {
    found->status().write(status);
    if (is_observed()) [[unlikely]] {
      notify(&Observer::on_probed, *found);
    }
  }
  return found;
}

MPI_Message take(Message* seen, const Peer& peer) {
  if (seen == nullptr) {
    return peer.is_null() ? MPI_MESSAGE_NO_PROC : MPI_MESSAGE_NULL;
  }
  const Ref<Message> message(seen, false);  // The queue's reference.
  transport->remove_waiting(*message);
  message->comm = peer.comm;
  return publish<MPI_Message>(message.get());
}

}  // namespace

void probe(int source, int tag, Comm& comm, MPI_Status* status) {
  look(Peer::from(source, tag, comm), true, status);
}

bool iprobe(int source, int tag, Comm& comm, MPI_Status* status) {
  return look(Peer::from(source, tag, comm), false, status) != nullptr || source == MPI_PROC_NULL;
}

MPI_Message mprobe(int source, int tag, Comm& comm, MPI_Status* status) {
  const Peer peer = Peer::from(source, tag, comm);
  return take(look(peer, true, status), peer);
}

std::tuple<bool, MPI_Message> improbe(int source, int tag, Comm& comm, MPI_Status* status) {
  const Peer peer = Peer::from(source, tag, comm);
  MPI_Message message = take(look(peer, false, status), peer);
  return {message != MPI_MESSAGE_NULL, message};
}

void mrecv(const Buffer& buffer, MPI_Message& handle, MPI_Status* status) {
  await_status(*imrecv(buffer, handle), status);
}

Ref<Request> imrecv(const Buffer& buffer, MPI_Message& handle) {
  if (handle == MPI_MESSAGE_NO_PROC) {
    handle = MPI_MESSAGE_NULL;
    return finished_request(nullptr, proc_null_status);
  }
  auto& message = lookup<Message>(handle);
  const Ref<Receive> receive = make<Receive>(
      buffer,
      Peer::on(*message.comm, Channel::messages, message.envelope.source(), message.envelope.tag));
  receive->probed = &message;
  free_handle<Message>(handle);
  return started(receive);
}

std::vector<std::byte> receive_bytes(const Peer& peer) {
  MPI_Status status;
  look(peer, true, &status);
  std::vector<std::byte> bytes(Status::read(status).bytes);
  receive_and_wait(Buffer::of_bytes(bytes.data(), std::ssize(bytes)), peer);
  return bytes;
}

}  // namespace minimpi
