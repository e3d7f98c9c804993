#include "message/receive.hpp"

#include <sched.h>

#include <algorithm>

#include "message/observer.hpp"
#include "message/stay.hpp"
#include "message/transport.hpp"
#include "segment/waiter.hpp"

namespace minimpi {

Message::Message(const Packet& first) : packet(first) {
  envelope = first.envelope();
  if (first.kind == PacketKind::eager) {
    // NOLINTNEXTLINE(*-c-arrays)
    kept_ = std::make_unique_for_overwrite<std::byte[]>(first.details.bytes);
  }
}

void Message::append(const ArrivedData& piece) {
  piece.land(Buffer::of_bytes(kept_.get(), packet.details.bytes), arrived);
  arrived += piece.bytes;
}

void Receive::begin() {
  if (peer().is_null()) {
    status = proc_null_status;
    finish();
    return;
  }
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_receive, *this);
    if (is_linked()) {
      return;
    }
  }
  seek_match();
}

void Receive::seek_match() {
  envelope = peer().incoming();
  if (const Ref<Message> message = probed ? std::move(probed) : transport->take_waiting(envelope)) {
    accept_waiting(*message);
  } else {
    transport->receives.push(*this);
  }
}

void Receive::accept_waiting(Message& message) {
  const Packet& packet = message.packet;
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_match, *this, packet, message.annotation);
  }
  if (packet.kind == PacketKind::tiny) {
    accept_tiny(packet);
    return;
  }
  accept(packet);
  if (packet.kind == PacketKind::eager) {
    if (message.arrived < packet.details.bytes) {
      transport->divert_arrival(packet.sender, *this);
    }
    store(0, message.so_far());
  }
}

void Receive::accept(const Packet& packet) {
  open(packet);
  if (packet.kind == PacketKind::offer) {
    take_offer(packet);
  } else {
    missing_ = packet.details.bytes;
  }
}

Route Receive::choose_route(const Packet& offer, FarAddress ours) {
  const FarAddress theirs = offer.details.address;
  const Sender sender = offer.meanwhile;
  const bool may_help = sender == Sender::waiting && offer.sender != job.process;
  if (theirs.is_mapped()) {
    if (!may_help || !ours.is_mapped()) {
      return Route::fetched;
    }
    return excess_copies > 0 ? Route::placed : is_crowded() ? Route::fetched : Route::halved;
  }
  const bool can_attach = theirs && ours && may_attach();
  // The belt would have to wait for the next MPI call of a side that leaves.
  has_booked_ = can_attach && sender == Sender::free && is_awaited && offer.sender != job.process &&
                try_to_book(offer.sender, status.bytes);
  const bool may_leave = sender == Sender::free && !has_booked_;
  if (can_attach && (may_leave || offer.sender == job.process ||
                     (sender == Sender::outnumbered && !is_crowded()))) {
    return Route::fetched;
  }
  const bool may_halve = can_attach && may_help && !is_crowded();
  if (ours.is_mapped() || (may_halve && excess_copies > 1)) {
    return Route::placed;
  }
  if (may_leave || status.bytes <= eager_limit ||
      (is_crowded() && offer.details.core == sched_getcpu())) {
    return Route::belt;
  }
  timed_ = std::make_unique<TimedRoute>(status.bytes, may_halve, !may_help || is_crowded());
  return timed_->route();
}

bool Receive::fetch(const Packet& offer, Count first, Count bytes) {
  const FarAddress theirs = offer.details.address;
  if (!theirs.is_mapped()) {
    return read_attached(offer.sender, theirs.in_its_process() + first, buffer().dense() + first,
                         bytes);
  }
  ArrivedData{theirs.view(first + bytes) + first, bytes, false}.land(buffer(), first, folding);
  return true;
}

void Receive::take_offer(const Packet& offer) {
  const Count wanted = status.bytes;
  const FarAddress ours = wanted > large_cell && folding == nullptr
                              ? FarAddress::of(buffer().dense(), wanted)
                              : FarAddress{};
  const Route route = choose_route(offer, ours);
  const auto reply = [&](PacketKind reply_kind, Count first, Count bytes, FarAddress address) {
    Packet packet{};
    packet.kind = reply_kind;
    packet.asked = {std::exchange(has_booked_, false), route == Route::streamed};
    packet.receive = this;
    packet.first = first;
    packet.details = {bytes, offer.details.send, address, {}, 0};
    transport->outbox.post(offer.sender, {packet});
  };

  const Count their_part = route == Route::fetched  ? 0
                           : route == Route::halved ? round_up(wanted / 2, cache_line)
                                                    : wanted;
  Count our_part = wanted - their_part;
  missing_ = wanted;
  if (their_part > 0) {
    reply(PacketKind::ask, 0, their_part, route <= Route::streamed ? FarAddress{} : ours);
  }
  if (our_part > 0 && !fetch(offer, their_part, our_part)) {
    reply(PacketKind::ask, their_part, std::exchange(our_part, 0), {});
  }
  const Count unasked = our_part + offer.details.bytes - wanted;
  if (unasked > 0 || wanted == 0) {
    reply(PacketKind::release, 0, unasked, {});
  }
  account(our_part);
}

void Receive::store(Count first, const ArrivedData& piece) {
  const auto copy = [&] {
    if (first < status.bytes) {
      ArrivedData{piece.data, std::min(piece.bytes, status.bytes - first), piece.is_passed_on}.land(
          buffer(), first, folding);
    }
  };
  timed_ ? timed_->time_piece(piece.bytes, copy) : copy();
  account(piece.bytes);
}

void Receive::account(Count bytes) {
  missing_ -= bytes;
  if (missing_ == 0) {
    if (const auto timed = std::move(timed_)) {
      timed->finish();
    }
    if (is_observed()) [[unlikely]] {
      notify(&Observer::on_received, *this);
    }
    finish();
  }
}

void Receive::truncate(const Packet& packet) {
  set_error(
      {MPI_ERR_TRUNCATE, sentence("rank ", status.source, " sent ", counted(status.bytes, "byte"),
                                  call_at({packet.sender, packet.site}),
                                  ", but the buffer has room for ", buffer().bytes(), " (",
                                  buffer().count, " of ", describe_type(*buffer().type), ")")});
  status.bytes = buffer().bytes();
}

void Receive::cancel() {
  if (is_linked()) {
    transport->receives.erase(*this);
    status.is_cancelled = true;
    finish();
  }
}

}  // namespace minimpi
