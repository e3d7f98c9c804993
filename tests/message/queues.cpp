// An inbox with many senders, here threads, so that ThreadSanitizer sees both ends.
#include <doctest/doctest.h>

#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include "segment/inbox.hpp"

TEST_CASE("an inbox keeps each sender's packets, in order, through many laps") {
  using namespace minimpi;
  constexpr int senders = 3;
  constexpr int each = 5000;
  struct Note {
    int sender;
    int serial;
  };
  const auto slots_of = [](const Note& note) { return note.serial % 7 == 0 ? 16U : 1U; };
  const auto mailbox = std::make_unique<Mailbox>();
  std::vector<std::jthread> threads;
  threads.reserve(senders);
  for (int sender = 0; sender < senders; ++sender) {
    threads.emplace_back([&, sender] {
      for (Note note{sender, 0}; note.serial < each;) {
        if (const Claim claim(*mailbox, slots_of(note)); claim) {
          std::memcpy(claim.packet(), &note, sizeof note);
          claim.post();
          claim.take_lines_ahead(slots_of(note));  // Those that others fill and the owner reads.
          ++note.serial;
        } else {
          std::this_thread::yield();
        }
      }
    });
  }
  Inbox inbox(*mailbox);
  std::vector<int> seen(senders);
  int out_of_order = 0;
  for (int taken = 0; taken < senders * each; ++taken) {
    while (inbox.front() == nullptr) {
      std::this_thread::yield();
    }
    Note note{};
    std::memcpy(&note, inbox.front(), sizeof note);
    out_of_order += static_cast<int>(note.serial != seen.at(note.sender)++);
    inbox.pop(slots_of(note));
  }
  CHECK(out_of_order == 0);
  CHECK(inbox.is_idle());
}
