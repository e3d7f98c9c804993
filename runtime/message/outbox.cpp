#include "message/outbox.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "base/streaming.hpp"
#include "message/send.hpp"

namespace minimpi {
namespace {

std::uint64_t slots_for(Count cell_bytes) {
  return cell_classes[cell_class_for(cell_bytes)].slots;
}

Claim claim_or_ask(ProcessIndex process, std::uint64_t slots) {
  Mailbox& mailbox = job.mailbox_of(process);
  if (const Claim claim(mailbox, slots); claim) {
    return claim;
  }
  ask_for_room(mailbox);
  return {mailbox, slots};
}

void load(Outgoing& outgoing, Count bytes, std::byte* room) {
  outgoing.packet.details.carried = static_cast<std::uint32_t>(bytes);
  if (outgoing.packet.kind == PacketKind::piece && outgoing.packet.asked.is_streamed) {
    stream_bytes(room, outgoing.send->buffer().dense() + outgoing.first, bytes);
  } else if (outgoing.send != nullptr) {
    outgoing.send->buffer().pack(outgoing.first, bytes, room);
  } else {
    std::memcpy(room, outgoing.words.data(), bytes);
  }
}

}  // namespace

bool Outbox::try_send_in_cell(ProcessIndex process, const Envelope& envelope, const Buffer& buffer,
                              Site site) {
  const Count bytes = buffer.bytes();
  if (bytes > large_cell || backlog_.contains(process) || Holds::are_any()) {
    return false;
  }
  const Claim claim(job.mailbox_of(process), slots_for(bytes));
  if (!claim) {
    return false;
  }
  CellCache& cells = cells_for(bytes);
  const CellIndex cell = cells.take();
  // The slot comes first, so that its line crosses while the cell's do.
  begin_message(claim, PacketKind::eager, envelope, site).details = {
      bytes, nullptr, {}, {cell}, static_cast<std::uint32_t>(bytes)};
  buffer.pack(0, bytes, cells.data(cell));
  end_message(claim, slots_for(bytes));
  return true;
}

void Outbox::post(ProcessIndex process, Outgoing outgoing) {
  outgoing.packet.sender = job.process;
  if (backlog_.contains(process) || !emit(process, outgoing)) {
    backlog_[process].push_back(std::move(outgoing));
  }
}

void Outbox::post_words(ProcessIndex process, PacketKind kind, std::string words) {
  Packet packet{};
  packet.kind = kind;
  const Count bytes = std::ssize(words);
  post(process, {packet, nullptr, 0, bytes, std::move(words)});
}

bool Outbox::flush() {
  const std::uint64_t before = packets_emitted_;
  is_held_ = false;
  for (auto entry = backlog_.begin(); entry != backlog_.end();) {
    auto& [process, queue] = *entry;
    while (!queue.empty() && emit(process, queue.front())) {
      queue.pop_front();
    }
    entry = queue.empty() ? backlog_.erase(entry) : std::next(entry);
  }
  return packets_emitted_ != before;
}

Belt& Outbox::belt_of(ProcessIndex process) {
  Belt*& belt = entry_for(belts_, process);
  if (belt == nullptr) {
    belt = job.home(job.home_number(process)).belt;
    // One call costs a fraction of a fault for each page. Before Linux 5.14 it does nothing.
    madvise(belt, sizeof *belt, MADV_POPULATE_READ);
  }
  return *belt;
}

bool Outbox::emit(ProcessIndex process, Outgoing& outgoing) {
  Packet& packet = outgoing.packet;
  if (packet.kind == PacketKind::eager && Holds::are_any() && !outgoing.is_let_go) {
    outgoing.is_let_go = !holds_.keeps(process, waiting_cost(packet));
    if (!outgoing.is_let_go) {
      is_held_ = true;
      return false;
    }
  }
  do {
    const bool is_on_belt = packet.kind == PacketKind::piece;
    const Count piece = std::min(outgoing.end - outgoing.first,
                                 is_on_belt ? Count{Belt::longest_piece} : large_cell);
    const Claim claim = claim_or_ask(process, packet.slots(piece));
    if (!claim) {
      return false;
    }
    if (is_on_belt) {
      load(outgoing, piece, belt_of(process).at(claim.position()));
    } else if (packet.has_cell()) {
      CellCache& cells = cells_for(piece);
      packet.details.cell = cells.take();
      load(outgoing, piece, cells.data(packet.details.cell));
    }
    std::memcpy(claim.packet(), &packet, sizeof packet);
    claim.post();
    ++packets_emitted_;

    outgoing.first += piece;
    if (packet.kind == PacketKind::eager) {
      packet.kind = PacketKind::data;
    }
    packet.first = outgoing.first;
    if (outgoing.send != nullptr) {
      outgoing.send->account(piece);
    }
  } while (outgoing.first < outgoing.end);
  return true;
}

}  // namespace minimpi
