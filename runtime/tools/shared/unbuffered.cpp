#include "tools/shared/unbuffered.hpp"

#include "protocol/errand.hpp"
#include "segment/bell.hpp"
#include "tools/shared/words.hpp"

namespace minimpi {
namespace {

struct HoldNews {
  static constexpr Topic topic = Topic::held_send;
  enum class What : std::uint8_t { is_held, receipt, cancel, was_cancelled };

  What what;
  ProcessIndex holder;
  std::uint64_t ticket;
};

void drop_if_waiting(HoldNews news) {
  Message* sought = nullptr;
  transport->messages.for_each([&](Queued& entry) {
    const auto held = find_in<HoldNews>(static_cast<Message&>(entry).annotation);
    if (held && held->holder == news.holder && held->ticket == news.ticket) {
      sought = &static_cast<Message&>(entry);
    }
  });
  if (const Ref<Message> dropped{sought, false}) {
    transport->remove_waiting(*dropped);
    news.what = HoldNews::What::was_cancelled;
    remark(news.holder, news);
  }
}

}  // namespace

/// A member has entered a collective.
struct Unbuffered::GateNews {
  static constexpr Topic topic = Topic::gate;

  CollectiveLabel label;
  int members;
  ProcessIndex member;
  std::uint64_t ticket;
};

Unbuffered& Unbuffered::observer() {
  static auto* const only = new Unbuffered;
  return *only;
}

std::uint64_t Unbuffered::hold(Request& request) {
  const auto number = spared_.contains(request.origin.site) ? std::nullopt : withholds(request);
  if (!number) {
    return 0;
  }
  request.is_held = true;
  held_[++holds_] = {&request, *number};
  return tickets_[&request] = holds_;
}

void Unbuffered::on_send(Send& send) {
  const Channel channel = channel_of(send.peer().context);
  if (channel == Channel::internal || send.is_synchronous) {
    return;
  }
  send.is_buffered = buffers_any_length;
  if (is_off || channel == Channel::collectives || mode_of(send) == SendMode::buffered ||
      (send.buffer().bytes() > eager_limit && !buffers_any_length)) {
    return;
  }
  if (const std::uint64_t ticket = hold(send)) {
    annotate(send.peer().process(), HoldNews{HoldNews::What::is_held, job.process, ticket});
  }
}

void Unbuffered::on_plan(Plan& plan) {
  // One that has no data, such as a barrier, waits for all ranks anyway.
  const Comm& comm = plan.comm();
  if (!is_off && traits_of(plan.origin.function).buffer_count > 0 &&
      comm.size() + (comm.is_inter() ? comm.peer_count() : 0) > 1) {
    const Comm& whole = plan.comm().whole();
    remark(whole.process_of(0), GateNews{plan.label(), whole.size(), job.process, hold(plan)});
  }
}

void Unbuffered::on_gate_news(const GateNews& news) {
  const Label label{news.label.context, news.label.tag};
  entered_[label].emplace_back(news.member, news.ticket);
  if (std::ssize(entered_[label]) == news.members) {
    const auto all = entered_.extract(label);
    for (const auto& [member, ticket] : all.mapped()) {
      if (ticket != 0) {
        remark(member, HoldNews{HoldNews::What::receipt, member, ticket});
      }
    }
  }
}

void Unbuffered::on_match(Receive& /*receive*/, const Packet& /*first*/,
                          const std::string& annotation) {
  if (auto held = find_in<HoldNews>(annotation)) {
    held->what = HoldNews::What::receipt;
    remark(held->holder, *held);
  }
}

void Unbuffered::on_cancel(Request& request) {
  const auto* send = dynamic_cast<const Send*>(&request);
  if (const auto found = tickets_.find(send); found != tickets_.end()) {
    remark(send->peer().process(), HoldNews{HoldNews::What::cancel, job.process, found->second});
  }
}

void Unbuffered::on_remark(const std::string& words) {
  if (const auto entry = find_in<GateNews>(words)) {
    on_gate_news(*entry);
  } else if (const auto news = find_in<HoldNews>(words);
             news && news->what == HoldNews::What::cancel) {
    drop_if_waiting(*news);
  } else if (news) {
    on_receipt(news->ticket, news->what == HoldNews::What::was_cancelled);
  }
}

void Unbuffered::on_receipt(std::uint64_t ticket, bool was_cancelled) {
  if (const auto held = held_.find(ticket); held != held_.end()) {
    held->second.request->status.is_cancelled = was_cancelled;
    buffer(*held->second.request);
  } else if (const auto tried = trials_.extract(ticket)) {
    run_errand(Errand::Kind::buffering_helped, tried.mapped(), "");
  }
}

bool Unbuffered::is_only_held(const Request& request) const {
  const auto* plan = request.is_held ? dynamic_cast<const Plan*>(&request) : nullptr;
  return request.is_held && (plan == nullptr || plan->is_only_held());
}

void Unbuffered::buffer(Request& request) {
  const auto held = held_.extract(tickets_.extract(&request).mapped());  // Keeps it alive.
  request.let_go();
}

void Unbuffered::mark(const Request& request, WaitReport& report) {
  if (const auto found = tickets_.find(&request); found != tickets_.end()) {
    held_.at(found->second).is_stuck = true;
    report.would_buffer(request.origin);
  }
}

void Unbuffered::on_stuck_send(const Send& send, WaitReport& report) {
  if (mode_of(send) == SendMode::ready) {
    report.hint(sentence(ready_send_rule));  // Buffering is no cure for one that has no receive.
  } else {
    mark(send, report);
  }
}

void Unbuffered::on_stuck_plan(const Plan& plan, WaitReport& report) {
  for (const ProcessIndex member : plan.comm().whole().group().processes()) {
    if (member != job.process) {
      report.needs(member);
    }
  }
  mark(plan, report);
}

bool Unbuffered::mark_stuck(const Explanation& explain) {
  if (held_.empty()) {
    return false;
  }
  for (auto& [ticket, held] : held_) {
    held.is_stuck = false;
  }
  WaitReport report;
  explain(report);
  return std::ranges::any_of(held_, [](const auto& entry) { return entry.second.is_stuck; });
}

void Unbuffered::buffer_marked() {
  for (const auto& [ticket, held] : std::map(held_)) {
    if (held.is_stuck) {
      buffer(*held.request);
    }
  }
}

void Unbuffered::on_call(const Call& call) {
  if (call.traits().polls) {
    buffer_if_asked();
  }
}

void Unbuffered::buffer_if_asked() {
  const int trial = job.record->buffering_trial != 0 ? job.record->buffering_trial.exchange(0) : 0;
  if (trial == 0) {
    return;
  }
  // The launcher wakes only one, so that a seed still decides who runs next.
  for (int home = 0; home < job.header->homes; ++home) {
    if (job.home(home).record->buffering_trial != 0) {
      ring(job.home(home).mailbox->bell);
    }
  }
  for (const auto& [ticket, held] : held_) {
    if (held.is_stuck) {
      // Finding each deadlock takes the launcher a while, and a loop would have thousands.
      spared_.insert(held.request->origin.site);
      trials_[ticket] = trial;
      on_stuck(held.number);
    }
  }
  buffer_marked();
}

}  // namespace minimpi
