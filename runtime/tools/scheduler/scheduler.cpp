// One process runs at a time: the one that has the turn. It may pass the turn on at any MPI call,
// and must when it goes to sleep. The next is drawn from those whose bell says that they are awake.
// Since only the holder of the turn rings bells and draws numbers, the seed decides everything.
#include "tools/scheduler/scheduler.hpp"

#include <boost/container_hash/hash.hpp>
#include <set>

#include "message/calls.hpp"
#include "rma/window.hpp"
#include "segment/bell.hpp"
#include "segment/errand.hpp"
#include "segment/shared_block.hpp"
#include "tools/shared/unbuffered.hpp"

namespace minimpi {
namespace {

struct Schedule {
  static constexpr int undrawn = 0;
  /// While every process sleeps.
  static constexpr int nobody = -1;

  struct Seat {
    /// Changes whenever the turn may have become this process's.
    Futex nudges;
    /// Once its process has stopped using MPI: the first index of that one's world, plus 1. A later
    /// process in the same home has another.
    std::atomic<int> ended_world;
  };

  /// The number of the process's home, plus 1.
  std::atomic<int> turn;
  std::uint64_t draws;
  std::uint64_t window_accesses;
  std::array<Seat, max_processes> seats;
};

/// SplitMix64. The library's distributions differ between its releases, and a seed must not.
std::uint64_t scramble(std::uint64_t value) {
  value *= 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

class Scheduler final : public Observer {
 public:
  void on_start() override {
    schedule_.seats[own_home()].ended_world = 0;
    int undrawn = Schedule::undrawn;
    schedule_.turn.compare_exchange_strong(undrawn, 1 + fixed_draw(0, first_ranks()));
    wait_for_turn();
    settle_output();
  }

  void on_stopped() override {
    job.header->execution_hash += scramble(std::exchange(outcomes_, 0) + own_home());
    wait_for_turn();
    schedule_.seats[own_home()].ended_world = 1 + job.record->world_start;
    pass_turn();
  }

  void on_call(const Call& call) override {
    if (call.traits().is_query) {
      return;
    }
    wake_other_threads();
    wait_for_turn();
    // Each pass costs a word with the launcher, so a process often keeps the turn.
    if (!call.is_nested() && draw(2) == 0) {
      pass_turn();
      wait_for_turn();
    }
    if (!call.is_nested() && draw(2) == 0) {
      while (transport->advance()) {
      }
    }
  }

  void on_sleep() override { pass_turn(); }
  void on_wake() override { wait_for_turn(); }
  void on_choice(int options, int& chosen) override { chosen = draw(options); }

  void on_send(Send& send) override {
    // Some seeds buffer every send and some none, as some deadlocks need all sends to agree.
    if (may_go_unbuffered(send) && draw(2) < fixed_draw(1, 3)) {
      keep_unbuffered(send);
    }
  }

  /// Messages from different senders may overtake each other, even if one was sent after the other.
  void on_receive(Receive& receive) override {
    if (receive.probed || receive.peer().rank != MPI_ANY_SOURCE ||
        channel_of(receive.peer().context) != Channel::messages) {
      return;
    }
    const Envelope sought = receive.peer().incoming();
    std::set<int> sources;
    transport->messages.for_each([&](const Queued& message) {
      if (sought.accepts(message.envelope)) {
        sources.insert(message.envelope.source());
      }
    });
    if (!sources.empty()) {
      const int source = *std::next(sources.begin(), draw(static_cast<int>(sources.size())));
      receive.probed = transport->take_waiting(Envelope::of(sought.context(), source, sought.tag));
    }
  }

  // Two executions count as the same if they agree in these outcomes.

  void on_conclude(Request& request) override {
    for (const int outcome : {request.handle(), request.status.source, request.status.tag}) {
      boost::hash_combine(outcomes_, outcome);
    }
  }

  void on_access(Window& window, const WindowAccess& /*access*/) override {
    if (window.locks_held > 0) {
      boost::hash_combine(outcomes_, ++schedule_.window_accesses);
    }
  }

 private:
  static int first_ranks() { return job.header->settings.first_ranks; }

  /// The same in all processes, whenever it is asked for.
  static int fixed_draw(std::uint64_t number, int options) {
    return static_cast<int>(scramble(scramble(job.header->settings.seed + 1) + number) % options);
  }

  int draw(int options) { return fixed_draw(2 + schedule_.draws++, options); }

  static int own_home() { return job.home_number(job.process); }

  [[nodiscard]] bool may_take_turn(int home) const {
    const ProcessRecord& record = *job.home(home).record;
    return record.world_size > 0 && schedule_.seats[home].ended_world != 1 + record.world_start;
  }

  void pass_turn() {
    if (schedule_.turn != own_home() + 1) {
      return;  // Another thread of ours has passed it.
    }
    const int processes = job.header->homes;
    std::vector<int> awake;
    for (int process = 0; process < processes; ++process) {
      if (may_take_turn(process) && state_of(job.home(process).mailbox->bell) == BellState::awake) {
        awake.push_back(process);
      }
    }
    const int next = awake.empty() ? -1 : awake[draw(static_cast<int>(awake.size()))];
    if (next == own_home()) {
      return;
    }
    settle_output();
    schedule_.turn = next >= 0 ? next + 1 : Schedule::nobody;
    if (next >= 0) {
      nudge(next);
    } else {
      // A thread that has just come back to MPI may be waiting to take it.
      for (int process = 0; process < processes; ++process) {
        nudge(process);
      }
    }
  }

  void nudge(int process) {
    ++schedule_.seats[process].nudges;
    futex_wake_all(schedule_.seats[process].nudges);
  }

  void wait_for_turn() {
    const Futex& nudges = schedule_.seats[own_home()].nudges;
    for (std::uint32_t seen = nudges;; seen = nudges) {
      int turn = Schedule::nobody;
      if (schedule_.turn.compare_exchange_strong(turn, own_home() + 1) || turn == own_home() + 1) {
        return;
      }
      futex_wait(nudges, seen);
    }
  }

  Schedule& schedule_ = *reinterpret_cast<Schedule*>(
      SharedBlock::of_whole_job(job.header->schedule_place, sizeof(Schedule)));
  std::size_t outcomes_ = 0;
};

}  // namespace

Observer& make_scheduler() {
  return *new Scheduler;
}

}  // namespace minimpi
