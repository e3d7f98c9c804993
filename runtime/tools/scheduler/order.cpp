#include "tools/scheduler/order.hpp"

#include "finding/reporting.hpp"
#include "tools/scheduler/simulation.hpp"
#include "tools/scheduler/turns.hpp"

namespace minimpi {
namespace {

void wake_those_in_order() {
  wake_all([](const Schedule::Seat& seat) { return seat.awaits_order; });
}

}  // namespace

ActionLog& ActionLog::of(const SharedAction& action) {
  static auto& logs = shared_state<std::array<ActionLog, 1021>>(Sharer::order);
  const bool is_lock = action.sort <= SharedAction::Sort::exclusive_lock;
  return logs[(scramble(action.resource) + (is_lock ? 0 : 2 + action.rank)) % logs.size()];
}

void ActionLog::add(const Origin& origin) {
  ++count;
  if (latest[0] && latest[0]->process != job.process) {
    latest[1] = latest[0];
  }
  latest[0] = {job.process, origin};
}

Telling ActionLog::tell() const {
  for (const std::optional<Action>& action : latest) {
    if (action && action->process != job.process) {
      const Sentence other =
          sentence("after ", named_rank(action->process), "'s ",
                   call_at({action->process, action->origin.site}, action->origin.function));
      return {sentence("comes ", other), other};
    }
  }
  return {sentence("comes before the other ranks'"), sentence("first")};
}

void Order::postpone(Act& act) {
  act.call = show_call(Call::current());
  act.number = decider_.take_number();
  act.past = races_ != nullptr ? std::optional(races_->clock()) : std::nullopt;
}

void Order::await(const Act& act, const Condition& is_possible, const Explanation& explain) {
  const SharedAction& first = act.parts[0];
  ActionLog& log = ActionLog::of(first);
  // In a search, a deferred act goes on only after one that it does not commute with.
  std::uint64_t seen = 0;
  std::uint64_t awaited = 0;
  int deferrals = 0;
  Choice choice;
  choice.number = act.number;
  choice.is_ordering = true;
  choice.seldom_matters = first.sort == SharedAction::Sort::shared_lock;
  choice.options = [&] {
    if (races_ != nullptr && std::exchange(deferrals, choice.deferrals) != choice.deferrals) {
      std::tie(seen, awaited) = std::pair(races_->acts(), 0);
    }
    if (races_ != nullptr && deferrals > 0 && awaited == 0) {
      awaited = races_->find_conflict(act, seen);
    }
    const bool is_asleep = races_ != nullptr && deferrals > 0 && awaited == 0;
    return is_possible() && !is_asleep ? Options{{log.count, false, unlock_time(first)}}
                                       : Options{};
  };
  if (act.call) {
    choice.show = [&] { return act.call.value(); };
  }
  choice.tell = [&](int /*outcome*/) { return log.tell(); };
  choice.take = [&, origin = act.origin()](int /*outcome*/, std::optional<std::uint32_t> step) {
    log.add(origin);
    if (races_ != nullptr) {
      races_->add_act(step, act, awaited);
    }
  };
  own_seat().awaits_order = true;
  decider_.decide(choice, explain);
  own_seat().awaits_order = false;
  wake_those_in_order();
}

void Order::on_release(const SharedAction& lock) {
  races_ != nullptr ? races_->on_release(lock) : note_unlock(lock);
  wake_those_in_order();
}

}  // namespace minimpi
