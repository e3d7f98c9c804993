// Matching, against the standard's own description: two plain lists, searched from the front.
#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <random>

#include "support/ranks.hpp"

namespace {

struct Address {
  int comm;
  int source;
  int tag;

  [[nodiscard]] bool admits(const Address& message) const {
    return comm == message.comm && (source == MPI_ANY_SOURCE || source == message.source) &&
           (tag == MPI_ANY_TAG || tag == message.tag);
  }
};

struct SentMessage {
  Address address;
  int serial;
};

struct PostedReceive {
  Address pattern;
  int expected = -1;
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
};

/// Rank 0 receives. All ranks draw the same events, and a fence after each send fixes the order in
/// which messages arrive.
class MatchingGame {
 public:
  explicit MatchingGame(unsigned seed) : random_(seed) {
    for (MPI_Comm& comm : comms_) {
      MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    }
  }

  void play(int steps) {
    for (int step = 0; step < steps; ++step) {
      // Stretches of mostly sends and of mostly receives let both lists grow long.
      const int share_of_sends = step / 100 % 2 == 0 ? 7 : 2;
      const int event = draw(11);
      if (event < share_of_sends) {
        send({{draw(2), draw(world_size()), draw(tags)}, step});
      } else if (event < 9) {
        receive(draw_pattern());
      } else if (event == 9) {
        probe(draw_pattern());
      } else {
        cancel();
      }
    }
    finish();
  }

 private:
  static constexpr int tags = 6;

  int draw(int bound) { return static_cast<int>(random_() % bound); }

  Address draw_pattern() {
    return {draw(2), draw(3) == 0 ? MPI_ANY_SOURCE : draw(world_size()),
            draw(3) == 0 ? MPI_ANY_TAG : draw(tags)};
  }

  std::list<SentMessage>::iterator first_admitted(const Address& pattern) {
    return std::ranges::find_if(unexpected_,
                                [&](const SentMessage& m) { return pattern.admits(m.address); });
  }

  void send(const SentMessage& message) {
    const Address& to = message.address;
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == to.source) {
      MPI_Send(&message.serial, 1, MPI_INT, 0, to.tag, comms_.at(to.comm));
      MPI_Send(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    if (world_rank() == 0) {
      MPI_Recv(nullptr, 0, MPI_INT, to.source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    const auto taker = std::ranges::find_if(
        posted_, [&](const PostedReceive* r) { return r->pattern.admits(to); });
    if (taker == posted_.end()) {
      unexpected_.push_back(message);
    } else {
      (*taker)->expected = message.serial;
      posted_.erase(taker);
    }
  }

  void receive(const Address& pattern) {
    PostedReceive& entry = receives_.emplace_back(PostedReceive{pattern});
    if (const auto message = first_admitted(pattern); message != unexpected_.end()) {
      entry.expected = message->serial;
      unexpected_.erase(message);
    } else {
      posted_.push_back(&entry);
    }
    if (world_rank() == 0) {
      MPI_Irecv(&entry.received, 1, MPI_INT, pattern.source, pattern.tag, comms_.at(pattern.comm),
                &entry.request);
    }
  }

  void probe(const Address& pattern) {
    if (world_rank() != 0) {
      return;
    }
    int is_there = 0;
    MPI_Status status;
    MPI_Iprobe(pattern.source, pattern.tag, comms_.at(pattern.comm), &is_there, &status);
    const auto message = first_admitted(pattern);
    REQUIRE((is_there != 0) == (message != unexpected_.end()));
    if (is_there != 0) {
      CHECK(status.MPI_SOURCE == message->address.source);
      CHECK(status.MPI_TAG == message->address.tag);
    }
  }

  void cancel() {
    if (!posted_.empty()) {
      const auto victim = std::next(posted_.begin(), draw(static_cast<int>(posted_.size())));
      if (world_rank() == 0) {
        MPI_Cancel(&(*victim)->request);
      }
      posted_.erase(victim);
    }
  }

  void finish() {
    while (!posted_.empty()) {
      cancel();
    }
    while (!unexpected_.empty()) {
      receive({unexpected_.front().address.comm, MPI_ANY_SOURCE, MPI_ANY_TAG});
    }
    for (PostedReceive& entry : receives_) {
      MPI_Wait(&entry.request, MPI_STATUS_IGNORE);
      CHECK(entry.received == (world_rank() == 0 ? entry.expected : -1));
    }
    for (MPI_Comm& comm : comms_) {
      MPI_Comm_free(&comm);
    }
  }

  std::mt19937 random_;
  std::array<MPI_Comm, 2> comms_{};
  std::list<SentMessage> unexpected_;
  std::list<PostedReceive*> posted_;
  std::deque<PostedReceive> receives_;
};

}  // namespace

TEST_CASE("matching agrees with two plain lists") {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    CAPTURE(seed);
    MatchingGame(seed).play(600);
  }
}

TEST_CASE("many unexpected messages are received in any order of tags") {
  constexpr int count = 20000;
  for (int tag = 0; tag < count; ++tag) {
    MPI_Send(&tag, 1, MPI_INT, next_rank(), tag, MPI_COMM_WORLD);
  }
  int wrong = 0;
  for (int tag = count - 1; tag >= 0; --tag) {
    int value = -1;
    MPI_Recv(&value, 1, MPI_INT, previous_rank(), tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    wrong += static_cast<int>(value != tag);
  }
  CHECK(wrong == 0);
}
