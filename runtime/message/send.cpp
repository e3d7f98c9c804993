#include "message/send.hpp"

#include <sched.h>

#include "message/observer.hpp"
#include "message/transport.hpp"
#include "message/wait_report.hpp"

namespace minimpi {

Packet Send::heading(PacketKind packet_kind) const {
  Packet packet{};
  packet.kind = packet_kind;
  packet.context_source = peer().outgoing().context_source;
  packet.tag = peer().tag;
  packet.site = origin.site;
  packet.details = {buffer().bytes(), nullptr, {}, {}, 0};
  return packet;
}

void Send::set_offered(bool is_offered) {
  offered_count += static_cast<int>(is_offered) - static_cast<int>(is_offered_);
  is_offered_ = is_offered;
  is_retracted_ = false;
}

void Send::begin() {
  if (peer().is_null()) {
    status = proc_null_status;
    finish();
    return;
  }
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_send, *this);
  }
  const ProcessIndex process = peer().process();
  const Count bytes = buffer().bytes();
  unaccounted_ = bytes + (is_held ? 1 : 0);
  const bool is_long = bytes > eager_limit;
  const bool is_loan_due = may_lend && bytes > large_cell && !Holds::are_any();
  const FarAddress address =
      is_long || is_loan_due ? FarAddress::of(buffer().dense(), bytes) : FarAddress{};
  if (is_synchronous || (is_long && !is_buffered) || address.is_mapped()) {
    set_offered(true);
    Packet offer = heading(PacketKind::offer);
    offer.meanwhile = meanwhile;
    offer.details.send = this;
    offer.details.core = sched_getcpu();
    offer.details.address = address;
    transport->outbox.post(process, {offer});
  } else if (transport->outbox.try_send(process, peer().outgoing(), buffer(), origin.site)) {
    account(bytes);
  } else {
    transport->outbox.post(process, {heading(PacketKind::eager), this, 0, bytes});
  }
}

void Send::answer(const Packet& packet) {
  set_offered(false);
  if (packet.kind == PacketKind::ask) {
    is_booked_ = packet.asked.is_booked;
    serve(packet);
  } else if (packet.kind == PacketKind::release) {
    account(packet.details.bytes);
  } else {
    status.is_cancelled = true;
    finish();
  }
}

void Send::serve(const Packet& ask) {
  const Count bytes = ask.details.bytes;
  Packet reply = ask;
  const FarAddress theirs = ask.details.address;
  if (theirs.is_mapped()) {
    buffer().pack(0, bytes, theirs.view(bytes));
  }
  if (theirs.is_mapped() ||
      (theirs && write_attached(ask.sender, theirs.in_its_process(), buffer().dense(), bytes))) {
    reply.kind = PacketKind::placed;
    transport->outbox.post(ask.sender, {reply});
    account(bytes);
  } else {
    reply.kind = PacketKind::piece;
    reply.asked.is_streamed = ask.asked.is_streamed && buffer().dense() != nullptr;
    transport->outbox.post(ask.sender, {reply, this, ask.first, ask.first + bytes});
  }
}

void Send::cancel() {
  if (is_pending() && is_offered_ && !std::exchange(is_retracted_, true)) {
    Packet retract = heading(PacketKind::retract);
    retract.details.send = this;
    transport->outbox.post(peer().process(), {retract});
  }
}

void Send::explain(WaitReport& report) const {
  report.needs(peer().process());
  if (is_observed()) {
    notify(&Observer::on_stuck_send, *this, report);
  }
}

}  // namespace minimpi
