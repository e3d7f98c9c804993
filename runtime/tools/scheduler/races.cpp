#include "tools/scheduler/races.hpp"

#include "collective/plan.hpp"
#include "message/send.hpp"
#include "tools/scheduler/turns.hpp"
#include "tools/shared/words.hpp"

namespace minimpi {
namespace {

struct CallCounts {
  static constexpr Topic topic = Topic::call_counts;

  Progress clock;
  /// A synchronous send, which learns the clock of its receive in a remark.
  Send* asker;
};

void join(Progress& clock, const Progress& other) {
  std::ranges::transform(clock, other, clock.begin(),
                         [](int one, int two) { return std::max(one, two); });
}

void mark_late(std::uint32_t step, const Progress& clock) {
  Journal& book = *journal();
  std::uint32_t& place = book.taken.items[step].needs;
  if (place != 0) {
    book.needs.items[place - 1].include({clock, clock});
  } else if (book.needs.add({clock, clock})) {
    place = book.needs.size;
  } else {
    book.facts.is_too_large = true;
  }
}

bool is_lock(const SharedAction& action) {
  return action.sort <= SharedAction::Sort::exclusive_lock;
}

bool commute(const SharedAction& one, const SharedAction& other) {
  using Sort = SharedAction::Sort;
  const bool meet =
      one.resource == other.resource && is_lock(one) == is_lock(other) &&
      (one.rank == other.rank || std::min(one.rank, other.rank) == SharedAction::all_ranks) &&
      one.start < other.end && other.start < one.end;
  return !meet || (one.sort == other.sort && one.operation == other.operation &&
                   one.sort != Sort::exclusive_lock && one.sort != Sort::write);
}

bool commute(const SharedAction& one, const Act& act) {
  return std::ranges::all_of(act.parts, [&](const auto& part) { return commute(one, part); });
}

auto identity_of(const SharedAction& action) {
  return std::tuple(action.resource, action.sort, action.rank, action.operation, action.start,
                    action.end);
}

}  // namespace

struct Races::Notes : RequestNotes {
  /// All that its completion depends on.
  Progress clock{};
  std::vector<std::size_t> matches;
  /// The step and the call of each choice that found it pending.
  std::vector<std::pair<std::uint32_t, int>> polls;
};

/// Of the like actions of one process, only the latest is kept: the others come before it anyway.
struct Races::History {
  struct Entry {
    SharedAction action;
    std::size_t home;
    std::uint64_t number;
    std::optional<std::uint32_t> step;
    int call;
    bool is_plain;
    /// For a lock, as of its release.
    Progress clock;
  };

  void add(const Entry& latest);

  std::array<Progress, most_searched_processes> clocks;
  std::uint64_t acts;
  Shelf<Entry, 4096> entries;
};

void Races::History::add(const Entry& latest) {
  Entry* place = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.home == latest.home && identity_of(entry.action) == identity_of(latest.action);
  });
  if (place == entries.end()) {
    if (entries.add(latest)) {
      return;
    }
    // Puts and gets go first, as a correct program does not depend on their order.
    place = std::ranges::min_element(
        entries, {}, [](const Entry& entry) { return std::pair(!entry.is_plain, entry.number); });
    const bool may_still_race = std::ranges::any_of(
        std::span(clocks).first(std::min<int>(job.header->homes, most_searched_processes)),
        [&](const Progress& clock) { return clock[place->home] < place->call; });
    if (may_still_race && place->is_plain) {
      note_bound(Bound::many_accesses);
    }
    journal()->facts.is_too_large |= may_still_race && !place->is_plain;
  }
  *place = latest;
}

Races::Races()
    : home_(own_home() % most_searched_processes),
      history_(shared_state<History>(Sharer::races)),
      clock_(history_.clocks[home_]) {}

void Races::on_call(const Call& /*call*/) {
  clock_[home_] = call_number;
  clock_at_call_ = clock_;
  journal()->facts.is_too_large |= own_home() >= most_searched_processes;
}

Races::Notes& Races::notes_of(Request& request) {
  Request& whole = request.outermost();
  if (!whole.notes) {
    whole.notes = std::make_unique<Notes>();
    static_cast<Notes&>(*whole.notes).clock = clock_;
  }
  return static_cast<Notes&>(*whole.notes);
}

void Races::on_plan(Plan& plan) {
  notes_of(plan);
}

void Races::on_receive(Receive& receive) {
  notes_of(receive);
}

void Races::on_send(Send& send) {
  if (send.outermost().scope() == nullptr) {
    return;  // It serves another rank's access to our memory, and tells nothing about us.
  }
  Notes& notes = notes_of(send);
  // A collective goes on during later calls, without depending on them.
  if (channel_of(send.peer().context) != Channel::collectives) {
    join(notes.clock, clock_);
  }
  annotate(send.peer().process(), CallCounts{notes.clock, send.is_synchronous ? &send : nullptr});
}

void Races::on_match(Receive& receive, const Packet& first, const std::string& annotation) {
  if (const auto sent = find_in<CallCounts>(annotation)) {
    Notes& notes = notes_of(receive);
    join(notes.clock, sent->clock);
    check_message(first, sent->clock);
    if (sent->asker != nullptr) {
      remark(first.sender, CallCounts{notes.clock, sent->asker});
    }
  }
}

void Races::on_remark(const std::string& words) {
  if (const auto answer = find_in<CallCounts>(words)) {
    join(notes_of(*answer->asker).clock, answer->clock);
  }
}

void Races::on_probed(const Message& message) {
  if (const auto sent = find_in<CallCounts>(message.annotation)) {
    check_message(message.packet, sent->clock);
    join(clock_, sent->clock);
  }
}

void Races::on_conclude(Request& request) {
  const std::unique_ptr<RequestNotes> kept = std::move(request.notes);
  if (!kept) {
    return;
  }
  const auto& notes = static_cast<const Notes&>(*kept);
  for (const auto& [step, call] : notes.polls) {
    if (notes.clock[home_] <= call) {
      mark_late(step, notes.clock);
    }
  }
  for (const std::size_t match : notes.matches) {
    matches_[match].known_at = call_number;
  }
  join(clock_, notes.clock);
}

/// What is never received, or never completed, could have been an outcome too.
void Races::on_stop() {
  transport->messages.for_each(
      [&](const Queued& entry) { on_probed(static_cast<const Message&>(entry)); });
  handles.for_each([&](Object& object, Kind kind) {
    if (kind == Kind::request && static_cast<Request&>(object).is_complete()) {
      on_conclude(static_cast<Request&>(object));
    }
  });
}

void Races::watch_messages(std::uint32_t step, const Envelope& sought,
                           const std::vector<int>& senders, Request* receive) {
  if (receive != nullptr) {
    notes_of(*receive).matches.push_back(matches_.size());
  }
  matches_.push_back({step, sought, senders, receive != nullptr ? INT_MAX : call_number});
}

void Races::watch_request(std::uint32_t step, Request& request) {
  notes_of(request).polls.emplace_back(step, call_number);
}

void Races::check_message(const Packet& first, const Progress& clock) {
  if (channel_of(first.envelope().context()) != Channel::messages || matches_.empty()) {
    return;
  }
  std::size_t& compared = compared_[{first.context_source, first.tag}];
  for (; compared < matches_.size(); ++compared) {
    const WatchedMatch& match = matches_[compared];
    if (clock[home_] <= match.known_at && match.sought.accepts(first.envelope()) &&
        std::ranges::count(match.senders, number_of(first.sender)) == 0) {
      mark_late(match.step, clock);
    }
  }
}

std::uint64_t Races::acts() const {
  return history_.acts;
}

std::uint64_t Races::find_conflict(const Act& act, std::uint64_t after) const {
  std::uint64_t first = UINT64_MAX;
  for (const History::Entry& entry : history_.entries) {
    if (entry.number > after && !commute(entry.action, act)) {
      first = std::min(first, entry.number);
    }
  }
  return first != UINT64_MAX ? first : 0;
}

void Races::add_act(std::optional<std::uint32_t> step, const Act& act, std::uint64_t awaited) {
  std::vector<const History::Entry*> conflicts;
  for (const History::Entry& entry : history_.entries) {
    if (entry.home != home_ && !commute(entry.action, act)) {
      conflicts.push_back(&entry);
    }
  }
  // From the latest on, as one that comes before another of them is in no race with ours.
  std::ranges::sort(conflicts, std::greater{}, &History::Entry::number);
  const Progress before = clock_;
  for (const History::Entry* entry : conflicts) {
    if (clock_[entry->home] < entry->call && entry->step && entry->number != awaited) {
      mark_late(*entry->step, before);
    }
    journal()->facts.wants_early_data |= act.past && (*act.past)[entry->home] < entry->call &&
                                         entry->call <= clock_at_call_[entry->home];
    join(clock_, entry->clock);
  }
  // Whoever comes after this act need not come after the rest of its call.
  Progress told = clock_;
  told[home_] -= act.has_sequel ? 1 : 0;
  ++history_.acts;
  for (const SharedAction& part : act.parts) {
    history_.add({part, home_, history_.acts, step, call_number, act.is_plain, told});
  }
}

void Races::on_release(const SharedAction& lock) {
  for (History::Entry& entry : history_.entries) {
    if (entry.home == home_ && identity_of(entry.action) == identity_of(lock)) {
      entry.clock = clock_;
    }
  }
}

}  // namespace minimpi
