#include "collective/plan.hpp"

#include "message/calls.hpp"
#include "segment/policy.hpp"

namespace minimpi {

void Plan::keep_alive(Datatype& type) {
  if (types_.empty() || types_.back() != &type) {
    types_.emplace_back(&type);
  }
}

void Plan::keep_own(const Buffer& from, const Buffer& to) {
  if (policy.repacks) {
    copy(from, to);
    ++copies_;
  } else {
    receive(comm_.rank(), to);
    send(comm_.rank(), from);
  }
}

void Plan::fold(const Buffer& left, const Buffer& right, const Buffer& out) {
  Step& step = add(Action::fold, 0, out, {});
  step.from = right;
  step.folding.other = left.base;
}

void Plan::fold_from(int rank, Side theirs, const Buffer& other, const Buffer& out) {
  const Kernel kernel = reduction_.value().kernel();
  // Observers take a receive's buffer to hold what was sent.
  if (kernel != nullptr && out.type->is_dense() && !is_observed()) {
    receive_now(rank, out);
    steps_.back().folding = {kernel, other.base, theirs == Side::right};
    return;
  }
  const Buffer arrived = out.base != other.base && theirs == Side::right ? out : spare(2, out);
  receive_now(rank, arrived);
  if (theirs == Side::left) {
    fold(arrived, other, out);
  } else {
    fold(other, arrived, arrived);
    copy(arrived, out);
  }
}

Buffer Plan::spare(int number, const Buffer& like) {
  std::byte*& base = spares_[number];
  if (base == nullptr) {
    auto& room = short_spares_[number];
    const bool fits = like.type->is_predefined() && like.count * like.type->extent() <= ssize(room);
    base = fits ? room.data() : scratch(like.count, *like.type).base;
  }
  return {base, like.count, *like.type};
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
  is_awake_ = true;
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_plan, *this);
  }
  resume();
}

void Plan::let_go() {
  if (std::exchange(is_held, false) && is_through() && !is_awake_) {
    resume();
  }
}

void Plan::resume() {
  is_awake_ = true;
  while (next_step_ < steps_.size() && !must_wait()) {
    Step& step = steps_[next_step_++];
    awaited_ = step.then_waits_for;
    if (step.action == Action::receive) {
      take_receive(step);
    } else if (step.action != Action::send) {
      step.action == Action::copy ? take_copy(step) : take_fold(step);
    } else if (!try_send_now(step.data, peer_of(step))) {
      start_send(step);
    }
  }
  is_awake_ = false;
  if (must_wait() || is_held) {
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
  Step& step = steps_[static_cast<Transfer&>(part).place_in_whole];
  step.is_pending = false;
  --pending_[step.due == Due::end ? 1 : 0];
  if (is_awake_ || must_wait()) {
    return;
  }
  if (is_through() && !on_done && !is_observed()) {
    return finish();
  }
  is_awake_ = true;
  transport->resume_later(*this);
}

void Plan::start_send(Step& step) {
  const Ref<Send> part = make<Send>(step.data, peer_of(step));
  part->may_lend = true;
  if (is_blocking) {
    part->meanwhile = sends_ == 1 && next_step_ == steps_.size()       ? Sender::waiting
                      : sends_ > 1 && sends_ + copies_ > receives_ + 1 ? Sender::outnumbered
                                                                       : Sender::occupied;
  }
  launch(*part, step);
}

inline void Plan::take_receive(Step& step) {
  const Folding* folding = step.folding.kernel != nullptr ? &step.folding : nullptr;
  if (is_blocking && awaited_ >= step.due &&
      try_receive_now(step.data, peer_of(step), MPI_STATUS_IGNORE, folding)) {
    return;
  }
  const Ref<Receive> part = make<Receive>(step.data, peer_of(step));
  part->folding = folding;
  part->excess_copies = receives_ + copies_ - sends_ - 1;
  launch(*part, step);
}

void Plan::launch(Transfer& part, Step& step) {
  step.is_pending = true;
  ++pending_[step.due == Due::end ? 1 : 0];
  part.place_in_whole = static_cast<std::uint32_t>(next_step_ - 1);
  part.start_within(*this);
}

void Plan::take_copy(const Step& step) {
  const Count bytes = step.from.bytes();
  if (bytes > step.data.bytes()) [[unlikely]] {
    return set_error({MPI_ERR_TRUNCATE, text("this rank sends itself ", counted(bytes, "byte"),
                                             ", but the buffer has room for ", step.data.bytes())});
  }
  std::byte* const from = step.from.dense();
  if (from == nullptr || (!is_blocking && bytes > eager_limit)) {
    return minimpi::copy(step.from, step.data);
  }
  // Between the pieces of a long copy, the others get the answers that let them copy meanwhile.
  for (Count first = 0; first < bytes; first += eager_limit) {
    for (int steps = 0; first > 0 && steps < receives_ && transport->advance();) {
      ++steps;
    }
    ArrivedData{from + first, std::min(eager_limit, bytes - first), false}.land(step.data, first);
  }
}

void Plan::take_fold(const Step& step) {
  const Reduction& reduction = reduction_.value();
  if (const Kernel kernel = reduction.kernel()) {
    return kernel(step.folding.other, step.from.base, step.data.base, step.data.count);
  }
  // The program's function overwrites its right operand.
  if (step.from.base != step.data.base) {
    minimpi::copy(step.from, step.data);
  }
  reduction.into_right(step.folding.other, step.data.base, step.data.count);
}

void Plan::cancel() {
  fail(MPI_ERR_REQUEST, describe(), " is a collective, which cannot be cancelled");
}

void Plan::explain(WaitReport& report) const {
  for (const Step& step : steps_) {
    if (step.is_pending) {
      report.needs(comm_.process_of(step.rank));
    }
  }
  if (is_only_held()) {
    notify(&Observer::on_stuck_plan, *this, report);
  }
  explain_collective(report, comm_, number_, label_, origin);
}

void run_blocking(const Ref<Plan>& plan) {
  plan->is_blocking = true;
  plan->enrol();
  plan->start();
  await(*plan);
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
