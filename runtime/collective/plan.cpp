#include "collective/plan.hpp"

#include "message/calls.hpp"
#include "segment/policy.hpp"

namespace minimpi {

void Plan::add(const Step& step) {
  for (Datatype* type : {step.from.type, step.to.type}) {
    if (type != nullptr && !type->is_predefined() &&
        (in_use_.empty() || in_use_.back().get() != type)) {
      in_use_.emplace_back(type);
    }
  }
  steps_.push_back(step);
}

void Plan::send(int rank, const Buffer& from, Due due) {
  add({.action = Action::send, .due = due, .rank = rank, .from = from});
  ++sends_;
}

void Plan::receive(int rank, const Buffer& to, Due due) {
  add({.action = Action::receive, .due = due, .rank = rank, .to = to});
  ++receives_;
}

void Plan::wait(Due due) {
  add({.action = Action::wait, .due = due});
}

void Plan::receive_now(int rank, const Buffer& to) {
  receive(rank, to, Due::next_wait);
  wait();
}

void Plan::copy(const Buffer& from, const Buffer& to) {
  if (from.base != to.base || from.type != to.type) {
    add({.action = Action::copy, .from = from, .to = to});
  }
}

void Plan::keep_own(const Buffer& from, const Buffer& to) {
  if (policy.repacks) {
    copy(from, to);
  } else {
    receive(comm_.rank(), to);
    send(comm_.rank(), from);
  }
}

void Plan::set_operation(Op& op, Datatype& type) {
  reduction_.emplace(op, type);
  in_use_.emplace_back(&op);
}

void Plan::fold(const Buffer& left, const Buffer& right, const Buffer& out) {
  add({.action = Action::fold, .from = right, .to = out, .left = left.base});
}

Buffer Plan::scratch(Count count, Datatype& type) {
  return scratches_.emplace_back(count, type).buffer();
}

void Plan::enrol() {
  wait(Due::end);
  number_ = enrol_collective(comm_);
  label_ = is_persistent ? next_persistent_label(comm_, origin.function)
                         : label_for(comm_, number_, origin.function);
  const Call& call = Call::current();
  for (int at = 0; !is_blocking && at < call.traits().parameter_count; ++at) {
    arguments_.push_back(call.given_value(at));
  }
}

ShownArguments Plan::shown_arguments() const {
  const std::span parameters = traits_of(origin.function).parameters();
  ShownArguments shown;
  for (std::size_t at = 0; at < std::min(parameters.size(), arguments_.size()); ++at) {
    const Parameter& parameter = parameters[at];
    const bool is_freed =
        is_shown_handle(parameter) && handles.find(arguments_[at], parameter.kind) == nullptr;
    if (auto one = show({&parameter, arguments_[at]}); one && !is_freed) {
      shown.push_back(std::move(*one));
    }
  }
  return shown;
}

void Plan::begin() {
  next_step_ = 0;
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_plan, *this);
  }
  resume();
}

void Plan::let_go() {
  const bool is_done = is_only_held();
  is_held = false;
  if (is_done) {
    resume();
  }
}

void Plan::resume() {
  is_awake_ = true;
  for (; next_step_ < steps_.size(); ++next_step_) {
    if (!take(steps_[next_step_])) {
      is_awake_ = false;
      return;
    }
  }
  if (is_held) [[unlikely]] {
    return;
  }
  if (on_done) {
    on_done();
  }
  finish();
}

void Plan::on_part_finished(Request& part) {
  if (part.error) {
    set_error(*part.error);  // The plan goes on, so that the other ranks can finish.
  }
  if (!std::exchange(is_awake_, true)) {
    transport->resume_later(*this);
  }
}

bool Plan::blocks_on(const Step& step) const {
  const Step& next = steps_[next_step_ + 1];  // A plan ends with a wait.
  return is_blocking && next.action == Action::wait && next.due >= step.due;
}

bool Plan::take(const Step& step) {
  const Peer peer{&comm_, step.rank, label_.tag, label_.context};
  switch (step.action) {
    case Action::send:
      if (!try_send_now(step.from, peer)) {
        const Ref<Send> part = make<Send>(step.from, peer);
        if (is_blocking) {
          const bool is_last_step = sends_ == 1 && next_step_ + 2 == steps_.size();
          part->meanwhile = is_last_step             ? Sender::waiting
                            : sends_ > receives_ + 1 ? Sender::outnumbered
                                                     : Sender::occupied;
        }
        launch(part, step.due);
      }
      break;
    case Action::receive:
      if (!blocks_on(step) || !try_receive_now(step.to, peer, MPI_STATUS_IGNORE)) {
        launch(make<Receive>(step.to, peer), step.due);
      }
      break;
    case Action::wait:
      return is_over(Due::next_wait) && is_over(step.due);
    case Action::copy:
      take_copy(step);
      break;
    case Action::fold:
      take_fold(step);
      break;
  }
  return true;
}

void Plan::launch(Ref<Request> part, Due due) {
  part->start_within(*this);
  if (part->is_pending()) {
    parts_by_due_[static_cast<int>(due)].push_back(std::move(part));
  }
}

bool Plan::is_over(Due due) {
  auto& parts = parts_by_due_[static_cast<int>(due)];
  while (!parts.empty() && parts.back()->is_complete()) {
    parts.pop_back();
  }
  return parts.empty();
}

void Plan::take_copy(const Step& step) {
  if (step.from.bytes() > step.to.bytes()) {
    set_error({MPI_ERR_TRUNCATE, text("this rank sends itself ", counted(step.from.bytes(), "byte"),
                                      ", but the buffer has room for ", step.to.bytes())});
  } else {
    minimpi::copy(step.from, step.to);
  }
}

void Plan::take_fold(const Step& step) {
  const Reduction& reduction = reduction_.value();
  const Buffer& right = step.from;
  const Buffer& out = step.to;
  if (const Kernel kernel = reduction.kernel()) {
    kernel(step.left, right.base, out.base, out.count);
    return;
  }
  // The program's function overwrites its right operand.
  const Scratch spare(step.left == out.base ? out.count : 0, *out.type);
  const Buffer changed = step.left == out.base ? spare.buffer() : out;
  if (right.base != changed.base) {
    minimpi::copy(right, changed);
  }
  reduction.into_right(step.left, changed.base, out.count);
  if (changed.base != out.base) {
    minimpi::copy(changed, out);
  }
}

void Plan::cancel() {
  fail(MPI_ERR_REQUEST, describe(), " is a collective, which cannot be cancelled");
}

void Plan::explain(WaitReport& report) const {
  for (const auto& parts : parts_by_due_) {
    for (const Ref<Request>& part : parts) {
      if (part->is_pending()) {
        report.needs(static_cast<const Transfer&>(*part).peer().process());
      }
    }
  }
  if (is_only_held()) {
    notify(&Observer::on_stuck_plan, *this, report);
  }
  explain_collective(report, comm_, number_, label_, origin);
}

void run_blocking(const Ref<Plan>& plan) {
  plan->is_blocking = true;
  await(*run_nonblocking(plan));
}

Ref<Request> run_nonblocking(const Ref<Plan>& plan) {
  plan->enrol();
  return started(plan);
}

Ref<Request> run_persistent(const Ref<Plan>& plan, const Info* /*info*/) {
  plan->is_persistent = true;
  plan->enrol();
  return plan;
}

}  // namespace minimpi
