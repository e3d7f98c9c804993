#include "segment/inbox.hpp"

#include "segment/job.hpp"

namespace minimpi {

bool Claim::has_room(Mailbox& mailbox, std::uint64_t end) {
  const std::uint64_t consumed = mailbox.consumed.load();
  // A racing sender may store an older value, which only makes the hint more careful.
  mailbox.consumed_hint.store(consumed, std::memory_order_release);
  return end <= consumed + inbox_slots;
}

void ask_for_room(Mailbox& mailbox) {
  mailbox.wanted_by.insert(job.home_number(job.process));
  mailbox.is_wanted = true;
}

void Inbox::announce_room() {
  announced_ = position_;
  own_->consumed = position_;  // seq_cst: either we see the sender's wish, or it sees this.
  if (!own_->is_wanted || !own_->is_wanted.exchange(false)) {
    return;
  }
  own_->wanted_by.take_each([](int home) { ring(job.home(home).mailbox->bell); });
}

}  // namespace minimpi
