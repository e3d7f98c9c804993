#include "tools/scheduler/turns.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "protocol/errand.hpp"
#include "segment/bell.hpp"
#include "segment/shared_block.hpp"

namespace minimpi {
namespace {

constexpr int undrawn = 0;
/// While every process sleeps, and none has a bid.
constexpr int nobody = -1;

bool may_take_turn(int home) {
  const ProcessRecord& record = *job.home(home).record;
  return record.world_size > 0 && schedule().seats[home].ended_world != 1 + record.world_start;
}

void nudge(int home) {
  ++schedule().seats[home].nudges;
  futex_wake_all(schedule().seats[home].nudges);
}

/// Of those with the same priority, the next after us.
std::optional<int> find_awake() {
  const int homes = job.header->homes;
  const auto& seats = schedule().seats;
  std::optional<int> best;
  for (int step = 1; step <= homes; ++step) {
    const int home = (own_home() + step) % homes;
    if ((!best || seats[home].priority > seats[*best].priority) &&
        state_of(job.home(home).mailbox->bell) == BellState::awake && may_take_turn(home)) {
      best = home;
    }
  }
  return best;
}

std::optional<int> grant_offer() {
  Schedule& all = schedule();
  const auto key_of = [&](int home) {
    const Bid& bid = all.seats[home].bid;
    return all.grants >= bid.due_at ? INT64_MIN : bid.key;
  };
  std::optional<int> best;
  for (int home = 0; home < job.header->homes; ++home) {
    if (all.seats[home].has_bid && (!best || key_of(home) < key_of(*best))) {
      best = home;
    }
  }
  if (best) {
    ++all.grants;
    all.seats[*best].is_granted = true;
    ring(job.home(*best).mailbox->bell);
  }
  return best;
}

void settle_if_ordered() {
  if (job.header->settings.orders_output) {
    settle_output();
  }
}

/// Whether the launcher has read all that we wrote. It passes that on before it reads more.
bool is_output_taken() {
  std::fflush(stdout);
  return std::ranges::all_of(std::array{STDOUT_FILENO, STDERR_FILENO}, [](int pipe) {
    int unread = 0;
    return ioctl(pipe, FIONREAD, &unread) == 0 && unread == 0;
  });
}

}  // namespace

std::uint64_t scramble(std::uint64_t value) {
  value *= 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

Schedule& schedule() {
  static auto* const shared = reinterpret_cast<Schedule*>(
      SharedBlock::of_whole_job(job.header->tools.schedule_place, sizeof(Schedule)));
  return *shared;
}

int own_home() {
  return job.home_number(job.process);
}

std::byte* shared_bytes(Sharer sharer, Count bytes) {
  return SharedBlock::of_whole_job(schedule().places[static_cast<std::size_t>(sharer)], bytes);
}

void join_turns(int first_home) {
  own_seat().ended_world = 0;
  int turn = undrawn;
  schedule().turn.compare_exchange_strong(turn, 1 + first_home);
  wait_for_turn();
  settle_if_ordered();
}

void leave_turns() {
  wait_for_turn();
  settle_if_ordered();  // What the launcher finds of a rank that has finalized comes last.
  own_seat().ended_world = 1 + job.record->world_start;
  pass_turn(std::nullopt);
}

void pass_turn(std::optional<Bid> bid) {
  if (schedule().turn != own_home() + 1) {
    return;  // Another thread of ours has passed it.
  }
  own_seat().has_bid = bid.has_value();
  own_seat().bid = bid.value_or(Bid{});
  std::optional<int> next = find_awake();
  next = next ? next : grant_offer();
  if (next == own_home()) {
    return;
  }
  if (job.header->settings.orders_output && !is_output_taken()) {
    settle_output();
  }
  schedule().turn = next ? *next + 1 : nobody;
  // With nobody next, a thread that has just come back to MPI may be waiting to take it.
  for (int home = next.value_or(0); home < (next ? *next + 1 : job.header->homes.load()); ++home) {
    nudge(home);
  }
}

void wait_for_turn() {
  const Futex& nudges = own_seat().nudges;
  for (std::uint32_t seen = nudges;; seen = nudges) {
    int turn = nobody;
    if (schedule().turn.compare_exchange_strong(turn, own_home() + 1) || turn == own_home() + 1) {
      return;
    }
    futex_wait(nudges, seen);
  }
}

void wake_all(bool (*is_concerned)(const Schedule::Seat& seat)) {
  for (int home = 0; home < job.header->homes; ++home) {
    if (is_concerned(schedule().seats[home])) {
      ring(job.home(home).mailbox->bell);
    }
  }
}

}  // namespace minimpi
