// Turns the library's questions into choices, and its sleeps into turns.
#include "tools/scheduler/scheduler.hpp"

#include "message/calls.hpp"
#include "segment/bell.hpp"
#include "tools/scheduler/accesses.hpp"
#include "tools/scheduler/decider.hpp"
#include "tools/scheduler/fingerprint.hpp"
#include "tools/scheduler/late_data.hpp"
#include "tools/scheduler/order.hpp"
#include "tools/scheduler/races.hpp"
#include "tools/scheduler/simulation.hpp"
#include "tools/scheduler/wildcards.hpp"
#include "tools/shared/unbuffered.hpp"

namespace minimpi {
namespace {

using StepPlace = std::optional<std::uint32_t>;

std::vector<int> outcomes_of(const Options& options) {
  std::vector<int> outcomes;
  std::ranges::transform(options, std::back_inserter(outcomes), &Option::outcome);
  return outcomes;
}

Telling tell_message(const char* verb, const Peer& peer, int sender) {
  if (sender == Step::nothing) {
    return {sentence("finds nothing")};
  }
  const Sentence whose = sentence(named_rank(process_at(sender)), "'s");
  const auto sent = call_at({process_at(sender), find_from(peer, process_at(sender))->packet.site});
  return {sentence(verb, whose, " message", sent), sentence(whose, sent)};
}

class Scheduler final : public Observer, public Arbiter {
 public:
  Scheduler(std::unique_ptr<Strategy> strategy, Races* races)
      : strategy_(std::move(strategy)), races_(races) {
    Unbuffered& sends = Unbuffered::observer();
    // A simulation buffers what a plain run does.
    sends.buffers_any_length =
        !sends.is_off && job.header->settings.scheduling != Scheduling::simulated;
    sends.is_off |= strategy_->always_buffers;
    sends.withholds = [this](const Request& request) {
      return withholds_buffering(request) ? std::optional(call_number) : std::nullopt;
    };
    sends.on_stuck = [](int call) { Decider::note(Step::Kind::unbuffered, call); };
    attach(make_late_data([this](bool receives) { return moves_data_late(receives); }));
    attach(accesses_);
  }

  void on_start() override {
    join_turns(strategy_->first_home);
    strategy_->on_joined();
  }

  void on_stopped() override { leave_turns(); }

  void on_call(const Call& call) override {
    if (call.traits().is_query) {
      return;
    }
    wake_other_threads();
    wait_for_turn();
    if (call.is_nested()) {
      return;
    }
    ++call_number;
    if (strategy_->preempts()) {
      pass_turn(std::nullopt);
      wait_for_turn();
    }
  }

  void on_return(const Call& call, int /*code*/) override {
    if (!call.is_nested() && std::exchange(should_hurry_, false)) {
      decider_.give_way();
    }
  }

  void on_sleep(const Explanation& explain) override {
    if (parking_.settle()) {
      ring(job.mailbox->bell);
    } else {
      pass_turn(decider_.make_bid(explain));
    }
  }

  void on_wake() override {
    wait_for_turn();
    if (std::exchange(own_seat().is_granted, false)) {
      decider_.use_grant();
      wake_other_threads();
    }
  }

  void on_send(Send& send) override { note_progress(send); }

  void on_receive(Receive& receive) override {
    note_progress(receive);
    if (!parking_.admit(receive)) {
      return;
    }
    Choice& choice = wildcards_[&receive];
    choice.options = [this, &receive] { return parking_.senders(receive.peer(), &receive); };
    choice.tell = [&](int sender) { return tell_message("takes ", receive.peer(), sender); };
    choice.show = [&] {
      return ShownCall{receive.origin.function,
                       {job.process, receive.origin.site},
                       {ShownArgument::of_number(Parameter::Sort::rank, "source", MPI_ANY_SOURCE)}};
    };
    choice.take = [this, &receive](int sender, StepPlace step) {
      watch_messages(step, receive.peer(), &receive);
      wildcards_.erase(&receive);
      Parking::match(receive, process_at(sender));
    };
    decider_.open(choice);
  }

  /// Whether a receive gets its message first is a choice, as long as it has none yet.
  void on_cancel(Request& request) override {
    if (auto parked = wildcards_.extract(&request)) {
      decider_.close(parked.mapped());
    }
    const Ref<Receive> receive = dynamic_cast<Receive*>(&request);
    if (!receive || !is_arbitrated() || !parking_.hold(*receive)) {
      return note_bound(Bound::cancel);
    }
    const Peer& peer = receive->peer();
    Choice choice;
    choice.may_fail = true;
    choice.options = [&] { return parking_.senders(peer, receive.get()); };
    choice.tell = [&](int sender) {
      return sender != Step::nothing ? Telling{tell_message("comes after ", peer, sender).does}
                                     : Telling{sentence("comes before any message")};
    };
    choice.take = [&](int sender, StepPlace step) {
      if (races_ != nullptr && step) {
        races_->watch_messages(*step, peer.incoming(), outcomes_of(choice.options()), nullptr);
      }
      if (sender != Step::nothing) {
        Parking::match(*receive, process_at(sender));
      }
    };
    decide(choice, [](WaitReport& /*report*/) {});
    parking_.let_go(*receive);
  }

  Message* pick_message(const Peer& peer, bool may_wait, const Explanation& explain) override {
    Choice choice;
    choice.may_fail = choice.is_poll = !may_wait;
    choice.options = [&] { return parking_.senders(peer, nullptr); };
    choice.tell = [&](int sender) { return tell_message("finds ", peer, sender); };
    choice.take = [&](int /*sender*/, StepPlace step) { watch_messages(step, peer, nullptr); };
    Message* found = nullptr;
    // Another thread may receive the message between the choice and our return.
    do {
      int sender = Step::nothing;
      if (may_wait && peer.rank != MPI_ANY_SOURCE) {
        wait_until([&] { return !choice.options().empty(); }, std::cref(explain));
        sender = number_of(peer.process());
      } else {
        sender = decide(choice, explain);
      }
      found = sender != Step::nothing ? find_from(peer, process_at(sender)) : nullptr;
    } while (found == nullptr && may_wait);
    return found;
  }

  std::vector<int> pick_requests(std::span<Request* const> requests, Wanted wanted, bool may_wait,
                                 const Explanation& explain) override {
    std::vector<int> active;
    for (int index = 0; index < std::ssize(requests); ++index) {
      if (requests[index] != nullptr) {
        active.push_back(index);
      }
    }
    if (may_wait && active.size() == 1) {
      wait_until([&] { return !requests[active[0]]->is_pending(); }, std::cref(explain));
      return active;
    }
    const int first = pick_among(requests, active, wanted == Wanted::all,
                                 may_wait ? Asking::waits : Asking::polls, explain);
    if (first == Step::nothing || wanted != Wanted::some) {
      return first == Step::nothing  ? std::vector<int>{}
             : wanted == Wanted::all ? active
                                     : std::vector{first};
    }
    // Any set can be had in one way: its first member, and then each later one or not.
    std::vector<int> picked{first};
    for (const int index : active) {
      if (index > first && pick_among(requests, {index}, false, Asking::adds, explain) == index) {
        picked.push_back(index);
      }
    }
    return picked;
  }

  void await_order(const SharedAction& action, const Condition& is_possible,
                   const Explanation& explain) override {
    order_.await({{action}}, is_possible, explain);
  }

  void on_release(const SharedAction& lock) override { order_.on_release(lock); }

  void make_access(Window& window, const WindowAccess& access, DataMove move) override {
    accesses_.make(window, access, std::move(move), moves_data_late(false));
  }

  void give_way() override { decider_.give_way(); }

 private:
  enum class Asking : std::uint8_t { waits, polls, adds };

  bool moves_data_late(bool receives) {
    const bool is_late = strategy_->moves_data_late();
    should_hurry_ |= !is_late && strategy_->hurries_data() && receives;
    if (is_late) {
      note_bound(Bound::late_data);
    }
    if ((is_late || strategy_->hurries_data()) &&
        std::exchange(noted_call_, call_number) != call_number) {
      Decider::note(Step::Kind::late_data, call_number, is_late ? 0 : Step::nothing);
      tell_of_call(Step::Kind::late_data, is_late ? "moves its data only when it is completed"
                                                  : "moves its data before it is completed");
    }
    return is_late;
  }

  void note_progress(const Transfer& transfer) {
    if (channel_of(transfer.peer().context) != Channel::internal) {
      decider_.on_progress();
    }
  }

  void tell_of_call(Step::Kind kind, const char* words) {
    decider_.tell(
        kind, call_number, [] { return show_call(Call::current()); },
        [&] { return Telling{sentence(words)}; });
  }

  bool withholds_buffering(const Request& request) {
    const bool withholds = strategy_->withholds_buffering();
    if (withholds) {
      tell_of_call(Step::Kind::unbuffered, traits_of(request.origin.function).is_collective
                                               ? "waits for all ranks"
                                               : "is not buffered");
    }
    return withholds;
  }

  /// Works on a copy, which the Decider changes.
  int decide(const Choice& original, const Explanation& explain) {
    Choice choice = original;
    const int outcome = decider_.decide(choice, explain);
    if (choice.is_poll && outcome == Step::nothing && count_vain_test()) {
      note_poll(explain);
    }
    return outcome;
  }

  void watch_messages(StepPlace step, const Peer& peer, Receive* receive) {
    if (races_ != nullptr && step) {
      races_->watch_messages(*step, peer.incoming(), outcomes_of(parking_.senders(peer, receive)),
                             receive);
    }
  }

  /// One of `indices`, or Step::nothing. With `needs_all`, the first stands for all of them.
  int pick_among(std::span<Request* const> requests, const std::vector<int>& indices,
                 bool needs_all, Asking asking, const Explanation& explain) {
    Unbuffered& sends = Unbuffered::observer();
    const auto is_possible = [&](int index) {
      return !requests[index]->is_pending() || sends.is_only_held(*requests[index]);
    };
    const auto is_seen = [&](int index) { return requests[index]->is_seen_complete; };
    Choice choice;
    choice.is_poll = asking == Asking::polls;
    choice.may_fail =
        asking != Asking::waits && !(needs_all ? std::ranges::all_of(indices, is_seen)
                                               : std::ranges::any_of(indices, is_seen));
    choice.options = [&] {
      Options options;
      for (const int index : indices) {
        if (is_possible(index)) {
          options.push_back(
              {index, requests[index]->is_pending(), completion_time(*requests[index])});
        }
      }
      if (!needs_all || options.size() < indices.size()) {
        return needs_all ? Options{} : options;
      }
      return Options{{indices[0], std::ranges::count(options, true, &Option::needs_buffering) > 0,
                      std::ranges::max(options, {}, &Option::time).time}};
    };
    choice.tell = [&](int index) -> Telling {
      if (index == Step::nothing) {
        return {asking == Asking::adds ? sentence("leaves out request ", indices[0])
                                       : sentence("finds nothing complete")};
      }
      const Origin& origin = requests[index]->origin;
      const Sentence which =
          needs_all ? sentence("all")
                    : sentence(requests.size() > 1 ? text("request ", index, ", of ") : "",
                               call_at({job.process, origin.site}, origin.function));
      return {sentence("completes ", which), which};
    };
    choice.take = [&](int outcome, StepPlace step) {
      for (const int index : indices) {
        if (!is_possible(index) && races_ != nullptr && step) {
          races_->watch_request(*step, *requests[index]);
        } else if ((index == outcome || (needs_all && outcome != Step::nothing)) &&
                   requests[index]->is_pending()) {
          sends.buffer(*requests[index]);
        }
      }
    };
    return decide(choice, explain);
  }

  std::unique_ptr<Strategy> strategy_;
  /// Only in a search.
  Races* races_;
  Decider decider_{*strategy_};
  Order order_{decider_, races_};
  Accesses accesses_{order_};
  Parking parking_;
  std::map<const Request*, Choice> wildcards_;
  /// The latest call whose data has a step.
  int noted_call_ = 0;
  bool should_hurry_ = false;
};

}  // namespace

void attach_scheduler() {
  const Scheduling scheduling = job.header->settings.scheduling;
  attach(make_fingerprint());
  Races* const races = scheduling == Scheduling::scripted ? new Races : nullptr;
  if (races != nullptr) {
    attach(*races);
  }
  auto* const scheduler = new Scheduler(scheduling == Scheduling::seeded     ? make_dice()
                                        : scheduling == Scheduling::scripted ? make_script()
                                        : scheduling == Scheduling::wished   ? make_wishes()
                                                                             : make_simulation(),
                                        races);
  attach(*scheduler);
  arbiter = scheduler;
}

}  // namespace minimpi
