// Each process has one inbox: a ring of slots that any process writes and only its owner reads.
//
// A sender claims positions by raising a counter, fills the first slot, and stamps it with its
// position. The owner polls the stamp of the next slot, so a small message costs one cache line,
// and neither memory nor polling grows with the number of senders.
#pragma once

#include <cstdint>

#include "segment/bell.hpp"
#include "segment/layout.hpp"

namespace minimpi {

/// A sender's right to fill one slot. The owner reads nothing behind it until it is posted.
class Claim {
 public:
  /// Tries for `slots` places; test the result.
  Claim(Mailbox& mailbox, std::uint64_t slots)
      : mailbox_(&mailbox), position_(mailbox.claimed.load(std::memory_order_relaxed)) {
    do {
      const std::uint64_t end = position_ + slots;
      // Acquire pairs with Inbox::pop, by way of has_room: the slots' last contents were read.
      if (end > mailbox.consumed_hint.load(std::memory_order_acquire) + inbox_slots &&
          !has_room(mailbox, end)) [[unlikely]] {
        mailbox_ = nullptr;
        return;
      }
      // Being seq_cst, this pairs with the owner's turn to drowsy; see Inbox::is_idle.
    } while (!mailbox.claimed.compare_exchange_weak(position_, position_ + slots));
  }

  explicit operator bool() const { return mailbox_ != nullptr; }
  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] std::byte* packet() const { return slot().packet.data(); }

  void post() const {
    slot().stamp.store(position_ + 1, std::memory_order_release);  // Pairs with Inbox::front.
    ring(mailbox_->bell);
  }

  /// For a sender that expects to go on claiming `slots` at a time. A claim waits until the line of
  /// the one before has crossed from the owner's core, so it pays to let several cross at once.
  void take_lines_ahead(std::uint64_t slots) const {
    constexpr std::uint64_t at_once = 4;
    if (position_ / slots % at_once == 0) {
      for (std::uint64_t ahead = 1; ahead <= at_once; ++ahead) {
        mailbox_->slots[(position_ + ahead * slots) % inbox_slots].take_line();
      }
    }
  }

 private:
  static bool has_room(Mailbox& mailbox, std::uint64_t end);
  [[nodiscard]] Slot& slot() const { return mailbox_->slots[position_ % inbox_slots]; }

  Mailbox* mailbox_;
  std::uint64_t position_;
};

/// Asks for this process to be woken when the inbox has room. Try to claim once more afterwards.
void ask_for_room(Mailbox& mailbox);

/// The owner's end.
class Inbox {
 public:
  explicit Inbox(Mailbox& mailbox)
      : own_(&mailbox), position_(mailbox.handover.inbox_position), announced_(mailbox.consumed) {}

  /// The oldest packet, or null.
  [[nodiscard]] const std::byte* front() const {
    const Slot& slot = own_->slots[position_ % inbox_slots];
    return slot.stamp.load(std::memory_order_acquire) == position_ + 1 ? slot.packet.data()
                                                                       : nullptr;
  }

  [[nodiscard]] std::uint64_t position() const { return position_; }

  /// Fetches the packet after the front one, which claimed `slots`, while that one's data is
  /// copied.
  void look_ahead(std::uint64_t slots) const {
    __builtin_prefetch(&own_->slots[(position_ + slots) % inbox_slots]);
  }

  /// `slots` is what the front packet claimed.
  void pop(std::uint64_t slots) {
    if (slots == 1) {
      // The next sender fills a line that one core holds sooner than a shared one.
      // After a packet with data, this would hold up the stores of the next copy.
      own_->slots[position_ % inbox_slots].take_line();
    }
    position_ += slots;
    if (position_ - announced_ >= announce_every) {
      announce_room();
    }
  }

  /// Whether no packet is there or on its way. A sender that claims later sees a drowsy bell.
  [[nodiscard]] bool is_idle() const { return own_->claimed.load() == position_; }

 private:
  /// Telling the senders costs a fence, so it is done for many slots at once.
  static constexpr std::uint64_t announce_every = 64;

  void announce_room();

  Mailbox* own_;
  std::uint64_t position_;
  std::uint64_t announced_;
};

}  // namespace minimpi
