#include "message/transport.hpp"

#include <sched.h>

#include "message/observer.hpp"
#include "message/send.hpp"
#include "segment/waiter.hpp"

namespace minimpi {

Transport::Transport() {
  drop_stale_packets();
}

void Transport::drop_stale_packets() {
  while (inbox_.position() < job.mailbox->handover.stale_until) {
    if (const auto* packet = reinterpret_cast<const Packet*>(inbox_.front())) {
      if (packet->has_cell()) {
        outbox.cells_for(packet->details.carried).keep(packet->details.cell);
      }
      inbox_.pop(packet->slots(packet->details.carried));
    } else {
      sched_yield();  // Its sender is in the middle of it.
    }
  }
}

void Transport::prepare_handover() {
  holder_.release_all();
  job.mailbox->handover.inbox_position = inbox_.position();
  outbox.leave_spare_cells(job.mailbox->handover);
}

bool Transport::do_chores() {
  if (resumable_.empty()) {
    return outbox.flush();
  }
  const Ref<Request> request = std::move(resumable_.front());
  resumable_.pop_front();
  request->resume();
  return true;
}

bool Transport::try_receive(const Envelope& sought, const Buffer& buffer, MPI_Status* status,
                            const Folding* folding) {
  const Count room = buffer.bytes();
  if (room > large_cell || !receives.is_empty() || !messages.is_empty() || !resumable_.empty() ||
      outbox.has_backlog()) {
    return false;
  }
  for (Waiter waiter; inbox_.front() == nullptr;) {
    if (!waiter.spin()) {
      return false;
    }
  }
  const auto& packet = *reinterpret_cast<const Packet*>(inbox_.front());
  const Count bytes = packet.message_bytes();
  if (packet.kind > PacketKind::eager || !sought.accepts(packet.envelope()) || bytes > room) {
    return false;
  }
  Status{packet.envelope().source(), packet.tag, bytes}.write(status);
  if (packet.kind == PacketKind::tiny) {
    ArrivedData{displaced(&packet.tiny, 0), bytes, false}.land(buffer, 0, folding);
    inbox_.pop(1);
    return true;
  }
  CellCache& cells = outbox.cells_for(bytes);
  ArrivedData{cells.data(packet.details.cell), bytes, cells.is_passing_on()}.land(buffer, 0,
                                                                                  folding);
  cells.keep(packet.details.cell);
  inbox_.pop(packet.slots(bytes));
  return true;
}

[[gnu::always_inline]] inline Receive* Transport::match(const Packet& packet) {
  auto* receive = static_cast<Receive*>(receives.find(packet.envelope()));
  if (receive != nullptr) {
    receives.erase(*receive);
    if (is_observed()) [[unlikely]] {
      notify(&Observer::on_match, *receive, packet, std::exchange(annotations_[packet.sender], ""));
    }
  }
  return receive;
}

Message& Transport::keep(const Packet& packet) {
  Ref<Message> made = make<Message>(packet);
  Message& message = *made;
  if (is_observed()) {
    message.annotation = std::exchange(annotations_[packet.sender], "");
  }
  if (packet.kind == PacketKind::offer) {
    offers_[{packet.sender, packet.details.send}] = &message;
  }
  holder_.add(packet.sender, waiting_cost(packet));
  messages.push(*made.detach());
  return message;
}

void Transport::keep_loan(const Packet& offer) {
  Packet packet = offer;
  packet.kind = PacketKind::eager;
  keep(packet).append(
      {offer.details.address.view(offer.details.bytes), offer.details.bytes, false});
  packet.kind = PacketKind::release;
  outbox.post(offer.sender, {packet});
}

void Transport::remove_waiting(Message& message) {
  const Packet& packet = message.packet;
  messages.erase(message);
  if (packet.kind == PacketKind::offer) {
    offers_.erase({packet.sender, packet.details.send});
  }
  holder_.remove(packet.sender, waiting_cost(packet));
}

void Transport::handle(const Packet& packet) {
  if (is_observed()) [[unlikely]] {
    mark_defined(&packet, sizeof packet);  // Valgrind remembers the slot's last message.
  }
  switch (packet.kind) {
    [[likely]] case PacketKind::tiny:
      if (Receive* receive = match(packet)) {
        receive->accept_tiny(packet);
      } else {
        keep(packet);
      }
      break;
    case PacketKind::offer:
      if (Receive* receive = match(packet)) {
        receive->accept(packet);
      } else if (packet.details.address.is_mapped() && packet.details.bytes <= eager_limit) {
        keep_loan(packet);
      } else {
        keep(packet);
      }
      break;
    case PacketKind::eager:
    case PacketKind::data:
    case PacketKind::annotation:
    case PacketKind::remark:
      handle_cell(packet);
      return;
    case PacketKind::piece:
      handle_piece(packet);
      return;
    case PacketKind::placed:
      packet.receive->account(packet.details.bytes);
      break;
    case PacketKind::retract:
      retract(packet);
      break;
    case PacketKind::ask:
    case PacketKind::release:
    case PacketKind::retracted:
      packet.details.send->answer(packet);
      break;
  }
  inbox_.pop(1);
}

void Transport::handle_cell(const Packet& packet) {
  const Count bytes = packet.details.carried;
  CellCache& cells = outbox.cells_for(bytes);
  std::byte* const data = cells.data(packet.details.cell);
  __builtin_prefetch(data);  // It is on its way while we match.

  if (bytes == large_cell) {
    inbox_.look_ahead(cell_classes[1].slots);
  }

  Arrival& arrival = entry_for(arrivals_, packet.sender);
  const bool is_first = packet.kind == PacketKind::eager;
  if (is_first) {
    arrival.receive = match(packet);
    if (arrival.receive != nullptr) {
      arrival.receive->accept(packet);
    } else {
      arrival.message = &keep(packet);
    }
  }
  if (is_observed()) [[unlikely]] {
    mark_defined(data, bytes);  // Valgrind remembers what this process last wrote into the cell.
  }
  if (packet.kind == PacketKind::annotation) {
    annotations_[packet.sender].append(reinterpret_cast<const char*>(data), bytes);
  } else if (packet.kind == PacketKind::remark) {
    notify(&Observer::on_remark, std::string(reinterpret_cast<const char*>(data), bytes));
  } else if (arrival.receive != nullptr) {
    arrival.receive->store(is_first ? 0 : packet.first, {data, bytes, cells.is_passing_on()});
  } else {
    arrival.message->append({data, bytes, cells.is_passing_on()});
  }
  cells.keep(packet.details.cell);
  inbox_.pop(cell_classes[cell_class_for(bytes)].slots);
}

void Transport::handle_piece(const Packet& packet) {
  const Count bytes = packet.details.carried;
  inbox_.look_ahead(Belt::slots_for(bytes));
  packet.receive->store(packet.first,
                        {belt_->at(inbox_.position()), bytes, !packet.asked.is_streamed});
  inbox_.pop(Belt::slots_for(bytes));
}

void Transport::retract(const Packet& packet) {
  if (const auto offer = offers_.find({packet.sender, packet.details.send});
      offer != offers_.end()) {
    const Ref<Message> offered(offer->second, false);  // The queue's reference.
    remove_waiting(*offered);
    Packet answer = packet;
    answer.kind = PacketKind::retracted;
    outbox.post(packet.sender, {answer});
  }
}

}  // namespace minimpi
