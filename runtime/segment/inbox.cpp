#include "segment/inbox.hpp"

#include <bit>

namespace minimpi {
namespace {

constexpr int word_bits = 64;

}  // namespace

bool Claim::has_room(Mailbox& mailbox, std::uint64_t end) {
  const std::uint64_t consumed = mailbox.consumed.load();
  // A racing sender may store an older value, which only makes the hint more careful.
  mailbox.consumed_hint.store(consumed, std::memory_order_release);
  return end <= consumed + inbox_slots;
}

void ask_for_room(Mailbox& mailbox, ProcessIndex process) {
  const int bit = number_of(process);
  mailbox.wanted_by[bit / word_bits] |= std::uint64_t{1} << (bit % word_bits);
  mailbox.is_wanted = true;
}

void Inbox::announce_room() {
  announced_ = position_;
  own_->consumed = position_;  // seq_cst: either we see the sender's wish, or it sees this.
  if (!own_->is_wanted || !own_->is_wanted.exchange(false)) {
    return;
  }
  int first = 0;
  for (auto& word : own_->wanted_by) {
    for (std::uint64_t bits = word != 0 ? word.exchange(0) : 0; bits != 0; bits &= bits - 1) {
      ring(mailboxes_[first + std::countr_zero(bits)].bell);
    }
    first += word_bits;
  }
}

}  // namespace minimpi
