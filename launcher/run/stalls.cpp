#include "run/stalls.hpp"

#include "report/callers.hpp"
#include "report/causes.hpp"
#include "segment/bell.hpp"

namespace minimpi {
namespace {

/// Sends that only wait behind a cycle are no part of it. Those from the same lines as the cycle's
/// are, as when ranks are stuck in pairs.
void keep_likely_culprits(Finding& stall) {
  const auto place_of = [&](const ShownCall& call) {
    return describe_briefly(stall.places.at(call.where));
  };
  std::set<std::string> on_cycle;
  for (const ShownCall& call : stall.unbuffered) {
    if (std::ranges::count(stall.cycle, call.where.process) > 0) {
      on_cycle.insert(place_of(call));
    }
  }
  std::erase_if(stall.unbuffered, [&](const ShownCall& call) {
    return !on_cycle.empty() && !on_cycle.contains(place_of(call));
  });
}

Finding as_reliance(Finding stall) {
  const ShownCall& send = stall.unbuffered[0];
  stall.kind = FindingKind::buffering;
  stall.severity = Severity::error;
  stall.summary = sentence("the program relies on buffering: without it, ",
                           call_at(send.where, send.function), " ends in a deadlock");
  return stall;
}

}  // namespace

void Stalls::look() {
  vigil_.look(processes_);
  std::optional<Finding> stall = find_deadlock(processes_, places_);
  if (!stall && vigil_.quiet_time() >= plan_.time_to_suspect) {
    stall = survey({FindingKind::suspected_hang, Severity::note,
                    sentence("this may be a hang: for ", plan_.time_to_suspect.count(),
                             " s, every rank has slept or polled in vain",
                             plan_.is_explored ? "" : "; the job goes on")});
    vigil_.restart();
  }
  if (!stall) {
    return;
  }
  if (!stall->unbuffered.empty()) {
    begin_trial(std::move(*stall));
  } else if (stall->kind == FindingKind::suspected_hang && plan_.is_explored &&
             !verdict_.ignores(*stall)) {
    stall->severity = Severity::fatal;
    verdict_.fail({exit_failed, stall});
  } else if (stall->kind == FindingKind::suspected_hang) {
    suspect(*stall);
  } else if (!open_trials_.empty() && !plan_.is_debugged() &&
             open_trials_.begin()->second.stall.kind == FindingKind::deadlock) {
    fail_before(open_trials_.begin()->second, open_trials_.begin()->second.stall);
  } else {
    verdict_.fail({exit_failed, stall});  // A debugger shows the ranks where they are now.
  }
}

void Stalls::fail_before(const Trial& trial, Finding finding) {
  if (streams_.bytes_taken() > trial.output) {
    finding.causes.emplace_back(
        "the last output came after this point, when buffering was tried as a cure");
  }
  verdict_.fail({exit_failed, std::move(finding), trial.began});
}

Sentence Stalls::describe_withholding(const Finding& stall) const {
  const FunctionId function = stall.unbuffered[0].function;
  return sentence(
      plan_.check != CheckLevel::off ? "--check"
      : plan_.seed                   ? "this seed"
                                     : "this run",
      " makes ", function_name(function),
      traits_of(function).is_collective ? " wait for all ranks" : " wait for its receiver",
      ", as any MPI may");
}

void Stalls::suspect(const Finding& suspicion) {
  std::set<std::string> places;
  for (const ShownCall& call : suspicion.calls) {
    places.insert(describe_briefly(suspicion.places.at(call.where)));
  }
  if (suspected_.insert(places).second && verdict_.add(suspicion)) {
    debugger_.stop_at(suspicion.ranks);
  }
}

void Stalls::begin_trial(Finding stall) {
  keep_likely_culprits(stall);
  if (debugger_.is_running() && !verdict_.ignores(as_reliance(stall)) &&
      !std::exchange(has_paused_, true)) {
    stall.kind = FindingKind::whereabouts;
    stall.hints = {sentence(describe_withholding(stall), "; 'continue' tries buffering as a cure")};
    stall.hints_left_out = 0;
    verdict_.show(stall);
    return debugger_.stop_at({stall.unbuffered[0].where.process});
  }
  if (debugger_.is_any_stopped()) {
    return;
  }
  has_paused_ = false;
  ++trials_;
  for (const ShownCall& call : stall.unbuffered) {
    processes_[call.where.process].record->buffering_trial = trials_;
  }
  open_trials_[trials_] = {stall, Clock::now(), streams_.bytes_taken()};
  ring(processes_[stall.unbuffered[0].where.process].mailbox->bell);
}

void Stalls::on_buffering_helped(int trial) {
  auto open = open_trials_.extract(trial);
  if (!open || verdict_.must_end()) {
    return;
  }
  Finding stall = open.mapped().stall;
  const ShownCall& send = stall.unbuffered[0];
  // A unit test's case may expect the deadlock, and a seed is there to show it.
  const bool goes_on = plan_.check != CheckLevel::off && !plan_.test_reports;
  stall.hints = {sentence(describe_withholding(stall), ": a program must not rely on buffering")};
  stall.hints_left_out = 0;
  if (!traits_of(send.function).is_collective) {
    stall.hints.emplace_back(facing_sends_hint);
  }
  const Finding reliance = as_reliance(stall);
  if (goes_on || verdict_.ignores(reliance)) {
    if (verdict_.add(reliance)) {
      debugger_.stop_at({send.where.process});
    }
  } else {
    fail_before(open.mapped(), stall.kind == FindingKind::deadlock ? stall : reliance);
  }
}

/// The job could end only because sends that nobody received were buffered. The checker has named
/// those itself.
void Stalls::conclude() {
  if (!open_trials_.empty() && plan_.check == CheckLevel::off && verdict_.exit_code() == 0) {
    on_buffering_helped(open_trials_.begin()->first);
  }
}

}  // namespace minimpi
