#include "message/receive.hpp"

#include <algorithm>

#include "message/observer.hpp"
#include "message/transport.hpp"
#include "reduce/op.hpp"
#include "segment/waiter.hpp"

namespace minimpi {
namespace {

/// A program often waits for its sends right after starting them.
bool turns_out_to_stay(ProcessIndex sender) {
  constexpr int spins = 64;  // About 1 us; the shortest attached message takes ten.
  const std::atomic<bool>& stays = job.mailbox_of(sender).awaits_its_offers;
  for (int spin = 0; spin < spins && !stays && !is_crowded(); ++spin) {
    relax();
  }
  return stays;
}

}  // namespace

void ArrivedData::unload(const Buffer& to, Count first, Count length) const {
  if (!is_passed_on) {
    to.unpack(first, length, data);
  } else if (std::byte* dense = to.dense()) {
    simd_target->drain(dense + first, data, length);
  } else {
    to.unpack(first, length, data);
    for (Count at = 0; at < length; at += cache_line) {
      data[at] = {};
    }
  }
}

Message::Message(const Packet& first) : packet(first) {
  envelope = first.envelope();
  if (first.kind == PacketKind::eager) {
    // NOLINTNEXTLINE(*-c-arrays)
    kept_ = std::make_unique_for_overwrite<std::byte[]>(first.details.bytes);
  }
}

void Message::append(const ArrivedData& piece) {
  piece.unload(Buffer::of_bytes(kept_.get(), packet.details.bytes), arrived, piece.bytes);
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

Route Receive::choose_route(const Packet& offer) {
  // The belt would have to wait for the next MPI call of a side that leaves.
  if (offer.sender == job.process || status.bytes == 0 ||
      (offer.meanwhile == Sender::free && (!is_awaited || !turns_out_to_stay(offer.sender)))) {
    return Route::attach;
  }
  if (is_crowded() || offer.meanwhile == Sender::free || offer.meanwhile == Sender::occupied) {
    return Route::belt;
  }
  if (offer.meanwhile == Sender::outnumbered) {
    return Route::attach;
  }
  timed_ = std::make_unique<TimedRoute>(status.bytes);
  return timed_->route();
}

void Receive::take_offer(const Packet& offer) {
  const Count wanted = status.bytes;
  std::byte* const ours = buffer().dense();
  const std::byte* const theirs = offer.details.address;
  const auto reply = [&](PacketKind reply_kind, Count first, Count bytes, std::byte* address) {
    Packet packet{};
    packet.kind = reply_kind;
    packet.receive = this;
    packet.first = first;
    packet.details = {bytes, offer.details.send, address, 0, 0};
    transport->outbox.post(offer.sender, {packet});
  };

  const bool is_attached =
      ours != nullptr && theirs != nullptr && may_attach() && choose_route(offer) == Route::attach;
  const Count their_part = !is_attached ? wanted : timed_ ? wanted / 2 : 0;
  Count our_part = wanted - their_part;
  missing_ = wanted;
  if (their_part > 0) {
    reply(PacketKind::ask, 0, their_part, is_attached ? ours : nullptr);
  }
  if (our_part > 0 &&
      !read_attached(offer.sender, theirs + their_part, ours + their_part, our_part)) {
    reply(PacketKind::ask, their_part, std::exchange(our_part, 0), nullptr);
  }
  const Count unasked = our_part + offer.details.bytes - wanted;
  if (unasked > 0 || wanted == 0) {
    reply(PacketKind::release, 0, unasked, nullptr);
  }
  account(our_part);
}

void Receive::store(Count first, const ArrivedData& piece) {
  if (first < status.bytes) {
    piece.unload(buffer(), first, std::min(piece.bytes, status.bytes - first));
  }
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
