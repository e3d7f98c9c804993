#include "message/calls.hpp"

#include "message/stay.hpp"

namespace minimpi {
namespace {

/// A send and a receive as one request, with the status of the receive.
class Exchange final : public Request, public Pooled<Exchange> {
 public:
  /// `kept` holds the data to send, if that is a copy.
  Exchange(const Buffer& out, const Peer& to, const Buffer& in, const Peer& from, Scratch kept = {})
      : Request(to.comm),
        kept_(std::move(kept)),
        send_(make<Send>(out, to)),
        receive_(make<Receive>(in, from)) {}

  void mark_blocking() {
    send_->meanwhile = Sender::occupied;
    receive_->is_awaited = true;
  }

  [[nodiscard]] bool is_arriving() const override { return receive_->is_arriving(); }

  void explain(WaitReport& report) const override {
    for (const Request* part : std::initializer_list<Request*>{send_.get(), receive_.get()}) {
      if (part->is_pending()) {
        part->explain(report);
      }
    }
  }

 private:
  void begin() override {
    // The send goes first, since posting the receive may mean copying a long message.
    send_->start_within(*this);
    receive_->start_within(*this);
  }

  void on_part_finished(Request& /*part*/) override {
    if (send_->is_complete() && receive_->is_complete()) {
      status = receive_->status;
      error = std::move(receive_->error);
      finish();
    }
  }

  Scratch kept_;
  Ref<Send> send_;
  Ref<Receive> receive_;
};

Ref<Request> start_awaited_receive(const Buffer& buffer, const Peer& peer) {
  Ref<Receive> receive = make<Receive>(buffer, peer);
  receive->is_awaited = true;
  return started(std::move(receive));
}

void receive_blocking(const Buffer& buffer, const Peer& peer, MPI_Status* status) {
  if (!try_receive_now(buffer, peer, status)) {
    Stay::during([&] { return buffer.bytes(); },
                 [&] { await_status(*start_awaited_receive(buffer, peer), status); });
  }
}

}  // namespace

void send_and_wait(const Buffer& buffer, const Peer& peer, bool is_synchronous) {
  const Ref<Send> send = make<Send>(buffer, peer);
  send->is_synchronous = is_synchronous;
  send->meanwhile = Sender::waiting;
  send->start();
  await(*send);
}

Status receive_and_wait(const Buffer& buffer, const Peer& peer) {
  const Ref<Request> receive = start_awaited_receive(buffer, peer);
  await(*receive);
  return receive->status;
}

void blocking_receive(const Buffer& buffer, int source, int tag, Comm& comm, MPI_Status* status) {
  receive_blocking(buffer, Peer::from(source, tag, comm), status);
}

Ref<Request> recv_init(const Buffer& buffer, int source, int tag, Comm& comm) {
  return persistent(make<Receive>(buffer, Peer::from(source, tag, comm)));
}

void sendrecv(const Buffer& out, int dest, int send_tag, const Buffer& in, int source,
              int receive_tag, Comm& comm, MPI_Status* status) {
  const Peer to = Peer::to(dest, send_tag, comm);
  const Peer from = Peer::from(source, receive_tag, comm);
  if (try_send_now(out, to)) {
    return receive_blocking(in, from, status);
  }
  const Ref<Exchange> exchange = make<Exchange>(out, to, in, from);
  exchange->mark_blocking();
  await_status(*started(exchange), status);
}

Ref<Request> isendrecv(const Buffer& out, int dest, int send_tag, const Buffer& in, int source,
                       int receive_tag, Comm& comm) {
  return started(make<Exchange>(out, Peer::to(dest, send_tag, comm), in,
                                Peer::from(source, receive_tag, comm)));
}

void sendrecv_replace(const Buffer& buffer, int dest, int send_tag, int source, int receive_tag,
                      Comm& comm, MPI_Status* status) {
  await_status(*isendrecv_replace(buffer, dest, send_tag, source, receive_tag, comm), status);
}

Ref<Request> isendrecv_replace(const Buffer& buffer, int dest, int send_tag, int source,
                               int receive_tag, Comm& comm) {
  Scratch kept = packed_copy(buffer);
  const Buffer out = kept.buffer();
  return started(make<Exchange>(out, Peer::to(dest, send_tag, comm), buffer,
                                Peer::from(source, receive_tag, comm), std::move(kept)));
}

}  // namespace minimpi
