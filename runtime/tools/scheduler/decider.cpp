#include "tools/scheduler/decider.hpp"

#include <boost/container_hash/hash.hpp>

#include "base/encoding.hpp"
#include "message/progress.hpp"
#include "protocol/errand.hpp"
#include "tools/shared/unbuffered.hpp"

namespace minimpi {
namespace {

/// A loop of locks or atomics that goes round more often than this lets all else come first.
constexpr int most_spins = 64;
/// A choice waits no longer for its later outcome, as the others may be waiting for it in a loop.
constexpr std::uint64_t most_grants_deferred = 10'000;
/// Behind the first choice that can be decided, thousands of receives may be parked.
constexpr int most_choices_compared = 32;

int poll_limit() {
  return job.header->settings.poll_limit;
}

bool has_firm(const Options& options) {
  return std::ranges::count(options, false, &Option::needs_buffering) > 0;
}

std::optional<std::uint32_t> record(const Choice& choice, int outcome, const Options& options,
                                    bool may_fail) {
  Journal* const book = journal();
  if (book == nullptr) {
    return std::nullopt;
  }
  Step step{choice.kind, false, job.process, choice.number, outcome};
  step.seldom_matters = choice.seldom_matters;
  std::vector<int> outcomes;
  std::ranges::transform(options, std::back_inserter(outcomes), &Option::outcome);
  if (may_fail) {
    outcomes.push_back(Step::nothing);
  }
  std::size_t signature = book->calls[own_home() % most_searched_processes];
  step.first_other = book->others.size;
  for (const int other : outcomes) {
    boost::hash_combine(signature, other);
    book->facts.is_too_large |= other != outcome && !book->others.add(other);
  }
  step.other_count = book->others.size - step.first_other;
  step.signature = static_cast<std::uint32_t>(signature);
  if (!book->taken.add(step)) {
    book->facts.is_too_large = true;
    return std::nullopt;
  }
  return book->taken.size - 1;
}

}  // namespace

void Decider::open(Choice& choice) {
  choice.number = choice.number != 0 ? choice.number : take_number();
  open_.push_back(choice);
}

int Decider::decide(Choice& choice, const Explanation& explain) {
  std::optional<int> decided;
  choice.site = Call::current().return_site();
  if (!choice.show) {
    choice.show = [&call = Call::current()] { return show_call(call); };
  }
  choice.take = [&, take = std::move(choice.take)](int outcome, std::optional<std::uint32_t> step) {
    take(outcome, step);
    decided = outcome;
  };
  open(choice);
  wait_until([&] { return decided.has_value(); }, std::cref(explain));
  return decided.value();
}

void Decider::give_way() {
  // With nothing to decide, it takes no number.
  bool has_waited = false;
  Choice pause;
  pause.take = [&](int /*outcome*/, std::optional<std::uint32_t> /*step*/) { has_waited = true; };
  open_.push_back(pause);
  wait_until([&] { return has_waited; }, [](WaitReport& /*report*/) {});
}

std::optional<Decider::Candidate> Decider::judge(Choice& choice) {
  if (!choice.options) {
    return Candidate{&choice, spins_ < most_spins ? Urgency::vain : Urgency::spin, {}};
  }
  Options options = choice.options();
  std::erase_if(options, [&](const Option& option) {
    return std::ranges::count(choice.passed_over, option.outcome) > 0;
  });
  Urgency urgency = Urgency::real;
  if (choice.kind == Step::Kind::release) {
    urgency = Urgency::release;
  } else if (choice.deferred_at) {
    urgency = options.empty() ? Urgency::despair : Urgency::real;
  } else if (choice.is_poll && !has_firm(options)) {
    urgency = vain_polls_ < poll_limit() ? Urgency::vain : Urgency::spin;
  } else if (!has_firm(options) && !choice.may_fail) {
    return std::nullopt;  // It would be a deadlock if this is all that the job can do.
  } else if (choice.is_ordering && spins_ >= most_spins) {
    urgency = Urgency::spin;
  }
  return Candidate{&choice, urgency, std::move(options)};
}

std::optional<Decider::Candidate> Decider::find_best() {
  std::optional<Candidate> best;
  int compared = 0;
  for (Choice& choice : open_) {
    if (auto candidate = judge(choice)) {
      candidate->key = strategy_.key(candidate->urgency, choice, candidate->options);
      if (!best || candidate->key < best->key) {
        best = std::move(candidate);
      }
    }
    if (best && best->urgency == Urgency::real && ++compared == most_choices_compared) {
      break;
    }
  }
  return best;
}

/// The one that has been deferred for longest.
Choice* Decider::find_overdue() {
  Choice* oldest = nullptr;
  int found = 0;
  for (auto choice = open_.begin(); found < deferred_ && choice != open_.end(); ++choice) {
    found += choice->deferred_at ? 1 : 0;
    if (choice->deferred_at && (oldest == nullptr || choice->deferred_at < oldest->deferred_at)) {
      oldest = &*choice;
    }
  }
  return oldest;
}

void Decider::offer_release(const Explanation& explain) {
  release_.unlink();
  const auto wish = schedule().deferred > 0 && unreleased_call_ != call_number
                        ? strategy_.wants_release()
                        : Strategy::Release::never;
  if (wish == Strategy::Release::never || !Unbuffered::observer().mark_stuck(explain)) {
    return;
  }
  release_.kind = Step::Kind::release;
  release_.number = call_number;
  release_.may_fail = wish == Strategy::Release::maybe;
  release_.options = [] { return Options(1); };
  release_.take = [this](int outcome, std::optional<std::uint32_t> /*step*/) {
    if (outcome == Step::nothing) {
      unreleased_call_ = call_number;
    } else {
      Unbuffered::observer().buffer_marked();
    }
  };
  open_.push_back(release_);
}

std::optional<Bid> Decider::make_bid(const Explanation& explain) {
  offer_release(explain);
  const std::optional<Candidate> best = find_best();
  if (!best) {
    return std::nullopt;
  }
  offered_ = best->urgency;
  const Choice* oldest = find_overdue();
  return Bid{best->key,
             oldest != nullptr ? oldest->deferred_at.value() + most_grants_deferred : UINT64_MAX,
             best->urgency == Urgency::spin};
}

void Decider::use_grant() {
  if (schedule().deferred == 0) {
    release_.unlink();
  }
  Choice* const oldest = find_overdue();
  const bool is_overdue =
      oldest != nullptr && schedule().grants > oldest->deferred_at.value() + most_grants_deferred;
  const std::optional<Candidate> best = find_best();
  if (!is_overdue && (!best || best->urgency > offered_)) {
    return;  // The bid is out of date, and another process may have a better one.
  }
  Choice& choice = is_overdue ? *oldest : *best->choice;
  if (is_overdue || best->urgency == Urgency::despair) {
    const auto seats = std::span(schedule().seats).first(job.header->homes);
    if (is_overdue || std::ranges::any_of(seats, [](auto& seat) { return seat.bid.is_spin; })) {
      note_bound(Bound::polls);
    }
    strategy_.on_despair();
    end_deferral(choice);
    choice.is_final = true;
  } else if (!choice.options || (choice.is_poll && best->urgency == Urgency::spin)) {
    spins_ += !choice.options && spins_ < most_spins ? 1 : 0;
    if (choice.options) {
      note_bound(Bound::polls);
    }
    strategy_.on_spin(choice);
    choice.unlink();
    choice.take(Step::nothing, std::nullopt);
  } else {
    resolve(choice, best->options);
  }
}

void Decider::end_deferral(Choice& choice) {
  if (std::exchange(choice.deferred_at, std::nullopt)) {
    --deferred_;
    --schedule().deferred;
    choice.passed_over.clear();
    strategy_.on_resumed(choice);
  }
}

void Decider::resolve(Choice& choice, const Options& options) {
  const bool could_succeed = choice.is_poll && has_firm(options);
  bool may_fail = choice.may_fail && !choice.deferred_at;
  if (may_fail && could_succeed && failures_[choice.site] >= poll_limit()) {
    may_fail = false;
    note_bound(Bound::polls);
  }
  const int outcome = strategy_.pick(choice, options, may_fail);
  std::optional<std::uint32_t> step = record(choice, outcome, options, may_fail);
  if (outcome == Step::later) {
    std::ranges::transform(options, std::back_inserter(choice.passed_over), &Option::outcome);
    ++choice.deferrals;
    if (!std::exchange(choice.deferred_at, schedule().grants)) {
      ++deferred_;
      ++schedule().deferred;
    }
    wake_all([](const Schedule::Seat& /*seat*/) { return true; });  // They may bid to release.
    return;
  }
  // Else a loop that waits for a flag would give a search no end.
  if (choice.is_ordering && choice.deferrals >= poll_limit()) {
    step.reset();
    note_bound(Bound::polls);
  }
  if (choice.is_poll) {
    vain_polls_ = outcome != Step::nothing ? 0 : vain_polls_ + (could_succeed ? 0 : 1);
    failures_[choice.site] =
        outcome != Step::nothing ? 0 : failures_[choice.site] + (could_succeed ? 1 : 0);
  }
  spins_ += choice.is_ordering && spins_ < most_spins ? 1 : 0;
  if (choice.tell) {
    tell(choice.kind, choice.number, choice.show, [&] { return choice.tell(outcome); });
  }
  choice.unlink();
  end_deferral(choice);
  const auto take = choice.take;  // The choice may not outlive this.
  take(outcome, step);
}

void Decider::note(Step::Kind kind, int number, int outcome) {
  if (Journal* const book = journal()) {
    // These only serve an explanation, so they leave room for the decisions.
    if (book->taken.size < most_steps / 2) {
      book->taken.add({kind, false, job.process, number, outcome});
    }
  }
}

void Decider::tell(Step::Kind kind, int number, const std::function<ShownCall()>& show,
                   const std::function<Telling()>& words) {
  if (const std::optional<int> place = strategy_.finds_told(kind, number)) {
    const auto [does, instead] = words();
    run_errand(Errand::Kind::tell, *place,
               encode(Finding{.summary = does, .calls = {show()}, .hints = {instead}}));
  }
}

}  // namespace minimpi
