// What one slot of an inbox says. There are two protocols.
//
// Eager: the data goes at once, in the slot itself (`tiny`) or in cells (`eager`, then `data`), and
// the send is complete as soon as it has left.
//
// Offered: a long or synchronous message sends only an `offer`. Once a receive matches it, the
// receiver reads the sender's memory and sends a `release`, or sends an `ask`, which the sender
// answers by writing the receiver's memory (`placed`) or with each `piece` on the belt. Both
// may happen, each for half.
//
// A collective also offers shorter data if that lies in the shared heap, which saves a copy. Such a
// loan does not wait for its receive: the receiver keeps a copy, as of an eager message.
#pragma once

#include <array>
#include <cstdint>

#include "base/call.hpp"
#include "base/counts.hpp"
#include "heap/far_address.hpp"
#include "message/envelope.hpp"
#include "message/route.hpp"
#include "segment/cells.hpp"

namespace minimpi {

class Receive;
class Send;

enum class PacketKind : std::uint8_t {
  // These begin a message.
  tiny,
  eager,
  offer,
  // To the receiver. Data continues the sender's latest eager message.
  data,
  piece,
  placed,
  retract,
  // To the sender.
  ask,
  release,
  retracted,
  /// What an observer has to say about the next message.
  annotation,
  /// The same, but about no message.
  remark,
};

constexpr Count tiny_limit = 32;
constexpr Count small_cell = cell_classes[0].bytes;
constexpr Count large_cell = cell_classes[1].bytes;
/// Above this, an unexpected message would be dear to keep.
constexpr Count eager_limit = 4 * large_cell;

constexpr std::size_t cell_class_for(Count bytes) {
  return bytes <= small_cell ? 0 : 1;
}

/// The pointers are only names in the other process, which hands them back.
struct Packet {
  struct Asked {
    /// See stay.hpp.
    bool is_booked : 1;
    bool is_streamed : 1;
  };

  PacketKind kind;
  union {
    std::uint8_t tiny_bytes;
    /// In an offer.
    Sender meanwhile;
    /// In an ask, and in its pieces.
    Asked asked;
  };
  ProcessIndex sender;
  int tag;
  union {
    std::uint64_t context_source;
    Receive* receive;
  };
  union {
    Site site;
    /// The offset in the message of what is asked for or carried.
    Count first;
  };

  struct Details {
    /// Of the whole message if this packet begins it, else of the part in question.
    Count bytes;
    Send* send;
    /// Of the sender's data in an offer, and of the receiver's buffer in an ask.
    FarAddress address;
    union {
      CellIndex cell;
      /// In an offer: where its sender ran.
      int core;
    };
    /// In the cell, or on the belt.
    std::uint32_t carried;
  };

  union {
    std::array<std::byte, tiny_limit> tiny;
    Details details;
  };

  [[nodiscard]] Envelope envelope() const { return {context_source, tag}; }
  [[nodiscard]] Count message_bytes() const {
    return kind == PacketKind::tiny ? tiny_bytes : details.bytes;
  }
  [[nodiscard]] bool has_cell() const {
    return kind == PacketKind::eager || kind == PacketKind::data || kind >= PacketKind::annotation;
  }
  /// How many slots it claims, if it carries that many bytes.
  [[nodiscard]] std::uint64_t slots(Count carried) const {
    if (kind == PacketKind::piece) {
      return Belt::slots_for(carried);
    }
    return has_cell() ? cell_classes[cell_class_for(carried)].slots : 1;
  }
};

/// About what a message takes in its receiver's memory while it waits for its receive.
inline Count waiting_cost(const Packet& first) {
  constexpr Count bookkeeping = 192;
  return bookkeeping + (first.kind == PacketKind::eager ? first.details.bytes : 0);
}

static_assert(sizeof(Packet) == sizeof(Slot::packet));

}  // namespace minimpi
