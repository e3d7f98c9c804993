#include "message/probe.hpp"

#include "message/calls.hpp"

namespace minimpi {
namespace {

/// True for MPI_PROC_NULL too.
bool look(const Peer& peer, bool may_wait, MPI_Status* status) {
  if (peer.is_null()) {
    proc_null_status.write(status);
    return true;
  }
  const Queued* found = nullptr;
  const auto is_there = [&] {
    found = transport->messages.find(peer.incoming());
    return found != nullptr;
  };
  const auto explain = [&](WaitReport& report) { peer.explain_awaited(report); };
  if (may_wait) {
    wait_until(is_there, explain);
  } else if (!poll(is_there, explain)) {
    return false;
  }
  static_cast<const Message*>(found)->status().write(status);
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_probed, *static_cast<const Message*>(found));
  }
  return true;
}

MPI_Message take_seen(const Peer& peer) {
  if (peer.is_null()) {
    return MPI_MESSAGE_NO_PROC;
  }
  const Ref<Message> message = transport->take_waiting(peer.incoming());
  message->comm = peer.comm;
  return publish<MPI_Message>(message.get());
}

}  // namespace

void probe(int source, int tag, Comm& comm, MPI_Status* status) {
  look(Peer::from(source, tag, comm), true, status);
}

bool iprobe(int source, int tag, Comm& comm, MPI_Status* status) {
  return look(Peer::from(source, tag, comm), false, status);
}

MPI_Message mprobe(int source, int tag, Comm& comm, MPI_Status* status) {
  const Peer peer = Peer::from(source, tag, comm);
  look(peer, true, status);
  return take_seen(peer);
}

std::tuple<bool, MPI_Message> improbe(int source, int tag, Comm& comm, MPI_Status* status) {
  const Peer peer = Peer::from(source, tag, comm);
  const bool is_there = look(peer, false, status);
  return {is_there, is_there ? take_seen(peer) : MPI_MESSAGE_NULL};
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
