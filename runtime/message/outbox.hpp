// Puts packets into other processes' inboxes. What finds no room waits here, in order, so a full
// inbox only delays a sender.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <utility>

#include "base/copy.hpp"
#include "datatype/buffer.hpp"
#include "message/holds.hpp"
#include "message/packet.hpp"
#include "segment/inbox.hpp"
#include "segment/job.hpp"

namespace minimpi {

static_assert(tiny_limit <= longest_tiny_copy);

/// A packet, and the part of a send's data that goes with it or after it.
struct Outgoing {
  Packet packet{};
  Send* send = nullptr;
  Count first = 0;
  Count end = 0;
  /// What an annotation or a remark carries.
  std::string words = {};
  /// Whether a hold has let it pass, so that it waits only for room in the inbox.
  bool is_let_go = false;
};

class Outbox {
 public:
  /// The short way, for a whole message in one packet. False if it has to take the long one.
  [[gnu::always_inline]] bool try_send(ProcessIndex process, const Envelope& envelope,
                                       const Buffer& buffer, Site site) {
    const Count bytes = buffer.bytes();
    const std::byte* data = buffer.dense();
    if (bytes > tiny_limit || (data == nullptr && bytes > 0) || !backlog_.empty() ||
        Holds::are_any()) {
      return try_send_in_cell(process, envelope, buffer, site);
    }
    const Claim claim(job.mailbox_of(process), 1);
    if (!claim) [[unlikely]] {
      return false;
    }
    Packet& packet = begin_message(claim, PacketKind::tiny, envelope, site);
    packet.tiny_bytes = static_cast<std::uint8_t>(bytes);
    copy_tiny(packet.tiny.data(), data, bytes);
    end_message(claim, 1);
    return true;
  }

  /// Calls Send::account for the data once it has left.
  void post(ProcessIndex process, Outgoing outgoing);

  /// An annotation or a remark, which must fit one cell.
  void post_words(ProcessIndex process, PacketKind kind, std::string words);

  [[nodiscard]] bool has_backlog() const { return !backlog_.empty(); }
  /// Whether anything left.
  bool flush();
  /// Set if the last flush left a message because its receiver holds it back: when to try again.
  [[nodiscard]] std::optional<Clock::time_point> held_until() const {
    return is_held_ ? std::optional(holds_.next_look()) : std::nullopt;
  }
  void leave_spare_cells(Handover& handover) const {
    handover.spares = {cells_[0].spare(), cells_[1].spare()};
  }

  CellCache& cells_for(Count bytes) { return cells_[cell_class_for(bytes)]; }

 private:
  static Packet& begin_message(const Claim& claim, PacketKind kind, const Envelope& envelope,
                               Site site) {
    auto& packet = *reinterpret_cast<Packet*>(claim.packet());
    packet.kind = kind;
    packet.sender = job.process;
    packet.tag = envelope.tag;
    packet.context_source = envelope.context_source;
    packet.site = site;
    return packet;
  }

  [[gnu::always_inline]] void end_message(const Claim& claim, std::uint64_t slots) {
    claim.post();
    const auto place = reinterpret_cast<std::uintptr_t>(claim.packet());
    if (std::exchange(streak_end_, place + slots * sizeof(Slot)) == place) {
      claim.take_lines_ahead(slots);
    }
  }

  bool try_send_in_cell(ProcessIndex process, const Envelope& envelope, const Buffer& buffer,
                        Site site);
  Belt& belt_of(ProcessIndex process);
  /// Whether all of it left.
  bool emit(ProcessIndex process, Outgoing& outgoing);

  std::map<ProcessIndex, std::deque<Outgoing>> backlog_;
  std::array<CellCache, cell_classes.size()> cells_{CellCache(0), CellCache(1)};
  /// By home; null until the first use.
  std::vector<Belt*> belts_;
  Holds holds_;
  bool is_held_ = false;
  std::uint64_t packets_emitted_ = 0;
  /// Where the next message lands if it goes to the same process, and nobody else sends there.
  std::uintptr_t streak_end_ = 0;
};

}  // namespace minimpi
