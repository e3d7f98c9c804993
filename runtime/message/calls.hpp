// Sending and receiving, in every mode and form.
#pragma once

#include "message/buffered.hpp"
#include "message/progress.hpp"
#include "message/send.hpp"

namespace minimpi {

/// Most short messages leave at once, and need no request.
[[gnu::always_inline]] inline bool try_send_now(const Buffer& buffer, const Peer& peer) {
  return !is_observed() && !peer.is_null() &&
         transport->outbox.try_send(peer.process(), peer.outgoing(), buffer,
                                    Call::current().site());
}

/// The same for a short message that a blocking call receives. It may spin for a while.
inline bool try_receive_now(const Buffer& buffer, const Peer& peer, MPI_Status* status,
                            const Folding* folding = nullptr) {
  return !is_observed() && !LibraryLock::is_held() && !peer.is_null() &&
         transport->try_receive(peer.incoming(), buffer, status, folding);
}

/// Nonblocking sends that have left at once all share this one.
inline Request* request_of_finished_sends() {
  static Request* const shared = finished_request(nullptr).detach();
  return shared;
}

void send_and_wait(const Buffer& buffer, const Peer& peer, bool is_synchronous = false);
Status receive_and_wait(const Buffer& buffer, const Peer& peer);

template <SendMode Mode>
Ref<Request> make_send(const Buffer& buffer, const Peer& peer) {
  if constexpr (Mode == SendMode::buffered) {
    return make_buffered_send(buffer, peer);
  }
  const Ref<Send> send = make<Send>(buffer, peer);
  send->is_synchronous = Mode == SendMode::synchronous;
  return send;
}

template <SendMode Mode>
void blocking_send(const Buffer& buffer, int dest, int tag, Comm& comm) {
  const Peer peer = Peer::to(dest, tag, comm);
  if constexpr (Mode == SendMode::buffered) {
    send_buffered(buffer, peer, Call::current().origin());
  } else if (Mode == SendMode::synchronous || !try_send_now(buffer, peer)) {
    send_and_wait(buffer, peer, Mode == SendMode::synchronous);
  }
}

template <SendMode Mode>
[[gnu::always_inline]] inline Ref<Request> isend(const Buffer& buffer, int dest, int tag,
                                                 Comm& comm) {
  const Peer peer = Peer::to(dest, tag, comm);
  if ((Mode == SendMode::standard || Mode == SendMode::ready) && try_send_now(buffer, peer)) {
    return request_of_finished_sends();
  }
  return started(make_send<Mode>(buffer, peer));
}

template <SendMode Mode>
Ref<Request> send_init(const Buffer& buffer, int dest, int tag, Comm& comm) {
  return persistent(make_send<Mode>(buffer, Peer::to(dest, tag, comm)));
}

void blocking_receive(const Buffer& buffer, int source, int tag, Comm& comm, MPI_Status* status);

[[gnu::always_inline]] inline Ref<Request> irecv(const Buffer& buffer, int source, int tag,
                                                 Comm& comm) {
  return started(make<Receive>(buffer, Peer::from(source, tag, comm)));
}

Ref<Request> recv_init(const Buffer& buffer, int source, int tag, Comm& comm);

void sendrecv(const Buffer& out, int dest, int send_tag, const Buffer& in, int source,
              int receive_tag, Comm& comm, MPI_Status* status);
Ref<Request> isendrecv(const Buffer& out, int dest, int send_tag, const Buffer& in, int source,
                       int receive_tag, Comm& comm);
void sendrecv_replace(const Buffer& buffer, int dest, int send_tag, int source, int receive_tag,
                      Comm& comm, MPI_Status* status);
Ref<Request> isendrecv_replace(const Buffer& buffer, int dest, int send_tag, int source,
                               int receive_tag, Comm& comm);

/// Writes the status even if the request then raises an error.
inline void await_status(Request& request, MPI_Status* status) {
  wait_until([&] { return request.is_complete(); },
             [&](WaitReport& report) { request.explain(report); });
  request.status.write(status);
  await(request);
}

}  // namespace minimpi
