// The receiver's side of the protocols in packet.hpp.
#pragma once

#include <memory>
#include <string>

#include "base/pooled.hpp"
#include "message/landing.hpp"
#include "message/matching.hpp"
#include "message/outbox.hpp"
#include "message/route.hpp"
#include "message/transfer.hpp"

namespace minimpi {

/// A message that came before its receive. MPI_Mprobe gives the program a handle to one.
class Message final : public Object, public Queued, public Pooled<Message> {
 public:
  static constexpr Kind kind = Kind::message;

  explicit Message(const Packet& first);

  /// The pieces of an eager message come in order.
  void append(const ArrivedData& piece);
  [[nodiscard]] ArrivedData so_far() const { return {kept_.get(), arrived, false}; }
  [[nodiscard]] Status status() const {
    return {envelope.source(), envelope.tag, packet.message_bytes()};
  }

  Packet packet;
  Count arrived = 0;
  /// From the sender's observers.
  std::string annotation;
  /// Set by a matched probe.
  Ref<Comm> comm;

 private:
  std::unique_ptr<std::byte[]> kept_;  // NOLINT(*-c-arrays): a vector would fill it
};

class Receive final : public Transfer, public Queued, public Pooled<Receive> {
 public:
  using Transfer::Transfer;

  /// If set, it receives this message instead of matching one.
  Ref<Message> probed;
  const Folding* folding = nullptr;
  /// How many more copies its process has to make than its sender. If any, long data is best placed
  /// by the senders. Where they would have to attach, that pays only if it spares several.
  int excess_copies = 0;

  /// An observer parks a receive by putting it in a list of its own. It calls this later, with or
  /// without setting `probed`.
  void seek_match();

  /// Each of these may finish the receive.
  void accept_tiny(const Packet& packet) {
    ArrivedData{displaced(&packet.tiny, 0), open(packet), false}.land(buffer(), 0, folding);
    finish();
  }
  /// For the other packets that begin a message. The data of an eager one goes through store().
  void accept(const Packet& packet);
  void store(Count first, const ArrivedData& piece);
  void account(Count bytes);

  [[nodiscard]] bool is_arriving() const override { return is_pending() && !is_linked(); }
  void cancel() override;
  [[nodiscard]] ShownArguments shown_arguments() const override { return arguments_with("source"); }
  void explain(WaitReport& report) const override { peer().explain_awaited(report); }

 private:
  void begin() override;
  void accept_waiting(Message& message);
  void take_offer(const Packet& offer);
  Route choose_route(const Packet& offer, FarAddress ours);
  bool fetch(const Packet& offer, Count first, Count bytes);

  /// Sets the status, and returns the bytes that fit.
  Count open(const Packet& packet) {
    status.source = packet.envelope().source();
    status.tag = packet.tag;
    status.bytes = packet.message_bytes();
    if (status.bytes > buffer().bytes()) [[unlikely]] {
      truncate(packet);
    }
    return status.bytes;
  }
  void truncate(const Packet& packet);

  Count missing_ = 0;
  bool has_booked_ = false;
  /// Set while a long message that had a choice of routes arrives.
  std::unique_ptr<TimedRoute> timed_;
};

}  // namespace minimpi
