#include "tools/scheduler/order.hpp"

#include "finding/reporting.hpp"
#include "tools/scheduler/turns.hpp"

namespace minimpi {

ActionLog& ActionLog::of(const SharedAction& action) {
  static auto& logs = shared_state<std::array<ActionLog, 1021>>(Sharer::order);
  return logs[action.resource % logs.size()];
}

void ActionLog::add() {
  ++count;
  if (latest[0] && latest[0]->process != job.process) {
    latest[1] = latest[0];
  }
  latest[0] = {job.process, Call::current().origin()};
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

}  // namespace minimpi
