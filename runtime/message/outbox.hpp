// Puts packets into other processes' inboxes. What finds no room waits here, in order, so a full
// inbox only delays a sender.
#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <map>
#include <utility>

#include "datatype/buffer.hpp"
#include "message/packet.hpp"
#include "segment/inbox.hpp"
#include "segment/job.hpp"

namespace minimpi {

/// Copies up to 32 bytes in a few instructions, where a call to memcpy would cost more.
inline void copy_tiny(std::byte* to, const std::byte* from, Count bytes) {
  const auto both_ends = [&]<Count Width>() {
    std::memcpy(to, from, Width);
    std::memcpy(to + bytes - Width, from + bytes - Width, Width);
  };
  if (bytes > 16) {
    both_ends.operator()<16>();
  } else if (bytes >= 8) {
    both_ends.operator()<8>();
  } else if (bytes >= 4) {
    both_ends.operator()<4>();
  } else if (bytes > 0) {
    to[0] = from[0];
    to[bytes / 2] = from[bytes / 2];
    to[bytes - 1] = from[bytes - 1];
  }
}

[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from, Count bytes) {
  if (bytes <= tiny_limit) {
    copy_tiny(to, from, bytes);
  } else {
    std::memmove(to, from, bytes);
  }
}

/// A packet, and the part of a send's data that goes with it or after it.
struct Outgoing {
  Packet packet{};
  Send* send = nullptr;
  Count first = 0;
  Count end = 0;
  /// What an annotation or a remark carries.
  std::string words = {};
};

class Outbox {
 public:
  Outbox();

  /// The short way, for a whole message in one packet. False if it has to take the long one.
  [[gnu::always_inline]] bool try_send(int process, const Envelope& envelope, const Buffer& buffer,
                                       Site site) {
    const Count bytes = buffer.bytes();
    const std::byte* data = buffer.dense();
    if (bytes > tiny_limit || (data == nullptr && bytes > 0) || !backlog_.empty()) {
      return try_send_in_cell(process, envelope, buffer, site);
    }
    const Claim claim(job.mailboxes[process], 1);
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
  void post(int process, Outgoing outgoing);

  /// An annotation or a remark, which must fit one cell.
  void post_words(int process, PacketKind kind, std::string words);

  [[nodiscard]] bool has_backlog() const { return !backlog_.empty(); }
  /// Whether anything left.
  bool flush();

  CellCache& cells_for(Count bytes) { return cells_[cell_class_for(bytes)]; }

 private:
  static Packet& begin_message(const Claim& claim, PacketKind kind, const Envelope& envelope,
                               Site site) {
    auto& packet = *reinterpret_cast<Packet*>(claim.packet());
    packet.kind = kind;
    packet.sender = static_cast<std::uint16_t>(job.process);
    packet.tag = envelope.tag;
    packet.route = envelope.route;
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

  bool try_send_in_cell(int process, const Envelope& envelope, const Buffer& buffer, Site site);
  Belt& belt_of(int process);
  /// Whether all of it left.
  bool emit(int process, Outgoing& outgoing);

  std::map<int, std::deque<Outgoing>> backlog_;
  std::array<CellCache, cell_classes.size()> cells_;
  std::bitset<max_processes> has_used_belt_;
  std::uint64_t packets_emitted_ = 0;
  /// Where the next message lands if it goes to the same process, and nobody else sends there.
  std::uintptr_t streak_end_ = 0;
};

}  // namespace minimpi
