#include "message/unattended.hpp"

#include <algorithm>

#include "message/progress.hpp"

namespace minimpi {
namespace {

std::vector<Ref<Request>>& unattended() {
  static auto* const requests = new std::vector<Ref<Request>>;
  return *requests;
}

void forget_complete() {
  std::erase_if(unattended(), [](const Ref<Request>& request) { return !request->is_pending(); });
}

void wait_while(const CommTest& is_chosen, bool (Request::*goes_on)() const) {
  // A copy, as other threads may add to the list while this one waits.
  for (const Ref<Request>& request : std::vector(unattended())) {
    if (is_chosen(static_cast<const Comm&>(*request->scope()))) {
      wait_until([&] { return !(*request.*goes_on)(); },
                 [&](WaitReport& report) { report.waits_for(*request); });
    }
  }
  forget_complete();
}

}  // namespace

void leave_unattended(Request& request) {
  const Scope* scope = request.scope();
  if (!request.is_pending() || scope == nullptr || scope->scope_kind() != Kind::comm) {
    return;
  }
  // Tidying whenever the list has doubled costs a constant time for each request.
  static std::size_t tidy_at = 0;
  if (unattended().size() >= tidy_at) {
    forget_complete();
    tidy_at = 2 * unattended().size();
  }
  unattended().emplace_back(&request);
}

void complete_unattended(const CommTest& is_chosen) {
  wait_while(is_chosen, &Request::is_pending);
}

void complete_unattended_arrivals(const CommTest& is_chosen) {
  wait_while(is_chosen, &Request::is_arriving);
}

void let_messages_leave() {
  wait_until([] { return !transport->outbox.has_backlog(); }, [](WaitReport& /*report*/) {});
}

}  // namespace minimpi
