// This process's end of all messages: it reads the inbox, matches, and hands each packet to its
// send or receive. Nothing moves unless an MPI call asks it to advance.
#pragma once

#include <deque>
#include <vector>

#include "message/matching.hpp"
#include "message/outbox.hpp"
#include "message/receive.hpp"

namespace minimpi {

class Transport {
 public:
  Transport();

  /// Takes one step. False if there was nothing to do.
  bool advance() {
    if (!resumable_.empty() || outbox.has_backlog()) [[unlikely]] {
      if (do_chores()) {
        return true;
      }
    }
    const std::byte* packet = inbox_.front();
    if (packet != nullptr) {
      handle(*reinterpret_cast<const Packet*>(packet));
    }
    return packet != nullptr;
  }

  /// The short way for a blocking receive: spins for a message of one packet while nothing else is
  /// going on. False, with nothing changed, if it has to take the long one.
  bool try_receive(const Envelope& sought, const Buffer& buffer, MPI_Status* status,
                   const Folding* folding);

  /// After advance() found nothing: whether no packet is half written either.
  [[nodiscard]] bool is_idle() const { return inbox_.is_idle(); }

  /// Has advance() call Request::resume.
  void resume_later(Request& request) { resumable_.emplace_back(&request); }

  /// Removes the oldest waiting message that `sought` accepts, if there is one.
  Ref<Message> take_waiting(const Envelope& sought) {
    auto* message = static_cast<Message*>(messages.find(sought));
    if (message != nullptr) {
      remove_waiting(*message);
    }
    return {message, false};  // The queue's reference.
  }

  /// The caller takes over the queue's reference.
  void remove_waiting(Message& message);

  /// The rest of the eager message that is coming from `sender` goes to `receive`.
  void divert_arrival(ProcessIndex sender, Receive& receive) {
    entry_for(arrivals_, sender).receive = &receive;
  }

  /// For when MPI stops: leaves the inbox and the cells fit for another process to take over.
  void prepare_handover();

  Outbox outbox;
  MatchQueue receives{MatchQueue::Of::receives};
  MatchQueue messages{MatchQueue::Of::messages};

 private:
  /// Where a sender's latest eager message goes: to a receive if it has one yet.
  struct Arrival {
    Receive* receive = nullptr;
    Message* message = nullptr;
  };

  bool do_chores();
  void handle(const Packet& packet);
  void handle_cell(const Packet& packet);
  void handle_piece(const Packet& packet);
  /// The receive for the message that `packet` begins, or null.
  Receive* match(const Packet& packet);
  Message& keep(const Packet& packet);
  void keep_loan(const Packet& offer);
  void drop_stale_packets();
  void retract(const Packet& packet);

  Inbox inbox_{*job.mailbox};
  Belt* belt_ = job.home(job.home_number(job.process)).belt;
  Holder holder_;
  /// The waiting messages that their senders may still retract.
  std::map<std::pair<ProcessIndex, const Send*>, Message*> offers_;
  std::deque<Ref<Request>> resumable_;
  /// By the sender's home.
  std::vector<Arrival> arrivals_;
  /// By sender, until its message comes.
  std::map<ProcessIndex, std::string> annotations_;
};

/// Made when MPI starts, and never destroyed.
inline Transport* transport = nullptr;

}  // namespace minimpi
