// The sender's side of the protocols in packet.hpp.
#pragma once

#include "base/pooled.hpp"
#include "message/packet.hpp"
#include "message/transfer.hpp"

namespace minimpi {

class Send final : public Transfer, public Pooled<Send> {
 public:
  using Transfer::Transfer;

  /// Completes only once a receive has matched it.
  bool is_synchronous = false;
  /// Its data leaves at once, however long it is.
  bool is_buffered = false;
  /// It may wait until its receiver next calls MPI; see packet.hpp.
  bool may_lend = false;
  /// What this process does until the send is complete, which decides the route of long data.
  Sender meanwhile = Sender::free;

  /// Notes that this many more bytes have left the buffer. Finishes the send after the last.
  void account(Count bytes) {
    unaccounted_ -= bytes;
    if (is_booked_ && unaccounted_ == (is_held ? 1 : 0)) {
      is_booked_ = false;
      ++bookings_served;
    }
    if (unaccounted_ == 0) {
      finish();
    }
  }

  /// Handles an ask, a release, or the answer to a retraction.
  void answer(const Packet& packet);

  /// The sends of this process that have made an offer, and have had no answer yet.
  static inline int offered_count = 0;
  /// Those that were booked, and whose data has left; see stay.hpp.
  static inline std::uint64_t bookings_served = 0;

  void let_go() override {
    is_held = false;
    account(1);
  }
  void cancel() override;
  [[nodiscard]] ShownArguments shown_arguments() const override { return arguments_with("dest"); }
  void explain(WaitReport& report) const override;

 private:
  void begin() override;
  void set_offered(bool is_offered);
  void serve(const Packet& ask);
  [[nodiscard]] Packet heading(PacketKind packet_kind) const;

  Count unaccounted_ = 0;
  bool is_offered_ = false;
  bool is_booked_ = false;
  bool is_retracted_ = false;
};

}  // namespace minimpi
