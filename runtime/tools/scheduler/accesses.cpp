#include "tools/scheduler/accesses.hpp"

#include <ranges>

#include "message/progress.hpp"
#include "tools/shared/call_buffers.hpp"

namespace minimpi {
namespace {

SharedAction::Sort sort_of(const WindowAccess& access) {
  using Sort = SharedAction::Sort;
  if (access.taken.type == nullptr || access.taken.bytes() == 0) {
    return Sort::read;
  }
  const bool only_folds = access.op != nullptr && access.op != &lookup<Op>(MPI_REPLACE) &&
                          access.returned.type == nullptr;
  return only_folds ? Sort::update : Sort::write;
}

bool is_rounded(const WindowAccess& access) {
  return access.target.type->sole_predefined()->format() >= Format::float16 &&
         (access.op == &lookup<Op>(MPI_SUM) || access.op == &lookup<Op>(MPI_PROD));
}

}  // namespace

struct Accesses::Late {
  enum class State : std::uint8_t { waiting, landing, landed };

  Target target;
  WindowAccess access;
  /// The program may free them meanwhile.
  std::array<Ref<Datatype>, 3> types;
  DataMove move;
  Act act;
  State state = State::waiting;
  bool is_locally_complete = false;
  /// An origin that has left its buffer before it lands, or a result that has yet to reach its own.
  std::optional<Scratch> origin{};
  std::optional<Scratch> result{};
};

/// It has no parts if its order needs no choice.
Act Accesses::act_of(const Window& window, const WindowAccess& access) {
  const SharedAction::Sort sort = sort_of(access);
  const bool is_plain = access.op == nullptr;
  if (window.members[access.rank].hold == SharedLock::Hold::exclusive ||
      (is_plain && job.header->settings.scheduling == Scheduling::simulated)) {
    return {};
  }
  if (sort == SharedAction::Sort::update && is_rounded(access)) {
    note_bound(Bound::rounding);
  }
  // Exactly for puts and gets, as those of a correct program may well interleave.
  const Count bytes = (access.returned.type != nullptr ? access.target : access.taken).bytes();
  AddressRanges ranges{hull_of(access.target)};
  if (is_plain) {
    ranges = stretches_left_ > 0 ? ranges_of(access.target, bytes) : ranges;
    if (ranges.size() > std::exchange(stretches_left_,
                                      stretches_left_ - std::min(stretches_left_, ranges.size()))) {
      note_bound(Bound::many_accesses);
      return {};
    }
  }
  Act act{.parts = {}, .is_plain = is_plain};
  for (const AddressRange& range : ranges) {
    act.parts.push_back({window.comm->context(), sort, access.rank,
                         sort == SharedAction::Sort::update ? access.op->handle() : 0,
                         static_cast<Count>(range.start), static_cast<Count>(range.end)});
  }
  return act;
}

void Accesses::await_order_of(const Act& act) {
  if (!act.parts.empty()) {
    order_.await(act, [] { return true; }, [](WaitReport& /*report*/) {});
  }
}

void Accesses::make(Window& window, const WindowAccess& access, DataMove move, bool is_late) {
  Act act = act_of(window, access);
  const Target target{&window, access.rank};
  const bool is_atomic = access.op != nullptr;
  if (!is_late) {
    if (const auto open = open_.find(target); is_atomic && open != open_.end()) {
      land_atomics(open->second, nullptr, true);
    }
    await_order_of(act);
    notify(&Observer::on_access, window, access);
    return move(access.taken, access.returned);
  }
  if (!act.parts.empty()) {
    order_.postpone(act);
  }
  notify(&Observer::on_access, window, access);
  const auto late =
      std::make_shared<Late>(Late{target,
                                  access,
                                  {access.target.type, access.taken.type, access.returned.type},
                                  std::move(move),
                                  std::move(act)});
  Open& open = open_[target];
  (is_atomic ? open.atomics : open.plain).push_back(late);
  open.buffered.push_back(late);
  by_call_[&Call::current()] = late;
}

void Accesses::land(Late& late, bool has_sequel) {
  if (late.state != Late::State::waiting) {
    // Another thread may be at it.
    return wait_until([&] { return late.state == Late::State::landed; },
                      [](WaitReport& /*report*/) {});
  }
  late.state = Late::State::landing;
  late.act.has_sequel = has_sequel;
  await_order_of(late.act);
  if (late.access.returned.type != nullptr) {
    late.result.emplace(late.access.target.bytes(), byte_type());
  }
  late.move(late.origin ? late.origin->buffer() : late.access.taken,
            late.result ? late.result->buffer() : Buffer());
  late.state = Late::State::landed;
}

/// Up to `last`, or all. The standard keeps them in the order of their calls.
void Accesses::land_atomics(Open& open, const Late* last, bool has_sequel) {
  while (!open.atomics.empty() && (last == nullptr || last->state != Late::State::landed)) {
    const std::shared_ptr<Late> first = open.atomics.front();
    land(*first, has_sequel || open.atomics.size() > 1);
    if (!open.atomics.empty() && open.atomics.front() == first) {
      open.atomics.pop_front();
    }
  }
}

void Accesses::complete_locally(Late& late) {
  const bool fetches = late.access.returned.type != nullptr;
  if (fetches && late.access.op != nullptr) {
    land_atomics(open_[late.target], &late, false);
  } else if (fetches) {
    land(late, true);
  }
  if (std::exchange(late.is_locally_complete, true)) {
    return;
  }
  if (late.result) {
    copy(late.result->buffer(), late.access.returned);
  } else if (late.state != Late::State::landed) {
    copy(late.access.taken, late.origin.emplace(late.access.taken.bytes(), byte_type()).buffer());
  }
}

void Accesses::forget_done(Open& open) {
  while (!open.plain.empty() && open.plain.back()->state == Late::State::landed) {
    open.plain.pop_back();
  }
  while (!open.buffered.empty() && open.buffered.back()->is_locally_complete) {
    open.buffered.pop_back();
  }
}

void Accesses::on_return(const Call& call, int code) {
  if (call.traits().is_query) {
    return;
  }
  if (auto made = by_call_.extract(&call); made && code == MPI_SUCCESS) {
    if (const Request* request = request_made_by(call)) {
      by_request_[request] = std::move(made.mapped());
    }
  }
}

void Accesses::on_conclude(Request& request) {
  if (const auto late = by_request_.extract(&request)) {
    complete_locally(*late.mapped());
    forget_done(open_[late.mapped()->target]);
  }
}

void Accesses::on_accesses_complete(Window& window, int rank, bool is_local) {
  const bool is_all = rank == Window::all_ranks;
  const Target last{&window, is_all ? INT_MAX : rank};
  // Copies of the lists, as other threads may add to them while this one waits for its turn.
  for (auto entry = open_.lower_bound({&window, is_all ? 0 : rank});
       entry != open_.end() && entry->first <= last; ++entry) {
    Open& open = entry->second;
    if (!is_local) {
      // Against the order of the calls, where that is allowed: a flag comes before its data.
      land_atomics(open, nullptr, is_all || !open.plain.empty());
      for (const LateList due = open.plain; const auto& late : due | std::views::reverse) {
        land(*late, is_all || late != due.front());
      }
    }
    for (const auto& late : LateList(open.buffered)) {
      complete_locally(*late);
    }
    forget_done(open);
  }
}

}  // namespace minimpi
