#include "report/waits.hpp"

#include <set>
#include <thread>

#include "base/encoding.hpp"
#include "report/causes.hpp"
#include "segment/bell.hpp"
#include "system/proc.hpp"

namespace minimpi {
namespace {

using Activity = RankState::Activity;

/// Each stack costs a few milliseconds, and a job that timed out should end soon.
constexpr std::chrono::seconds time_for_stacks{2};
constexpr std::chrono::milliseconds time_for_answers{200};

/// The value of its bell, if the process is asleep and its note says why.
std::optional<std::uint32_t> noted_sleep(const Process& process) {
  const std::uint32_t bell = process.mailbox->bell;
  const bool is_noted = state_of(bell) == BellState::asleep && process.record->waiting.bell == bell;
  return is_noted ? std::optional(bell) : std::nullopt;
}

/// Nothing if the process is awake, or woke while we read.
std::optional<Waiting> read_note(const Process& process) {
  const auto bell = noted_sleep(process);
  const std::string note(bell ? process.record->waiting.encoded.view() : "");
  return bell && noted_sleep(process) == bell ? decode<Waiting>(note) : std::nullopt;
}

/// The note of a process that polls, unless it is being written.
std::optional<Waiting> read_poll_note(const Process& process) {
  const WaitNote& note = process.record->waiting;
  for (int attempt = 0; attempt < 100; ++attempt, sched_yield()) {
    const std::uint32_t mark = note.bell;
    const std::string encoded(note.encoded.view());
    if (mark != 0 && mark == note.bell) {
      return (mark & bell_state_mask) == WaitNote::polling_mark ? decode<Waiting>(encoded)
                                                                : std::nullopt;
    }
  }
  return std::nullopt;
}

/// Asks those that are awake what they poll for, and scripts where they are. Returns those that
/// have polled meanwhile.
std::set<ProcessIndex> question(const Processes& all, const KnownStacks& stopped) {
  std::map<const Process*, std::uint32_t> asked;
  for (const Process& process : all) {
    if (process.is_live() && !noted_sleep(process) && !stopped.contains(process.index)) {
      asked[&process] = process.mailbox->vain_tests;
      process.mailbox->is_poll_note_wanted = process.mailbox->vain_tests != 0;
      process.record->script_chain = ChainNumber::none;
      if (process.record->runs_script) {
        process.signal_program(script_signal);
      }
    }
  }
  const auto owes_answer = [](const auto& entry) {
    const Process& process = *entry.first;
    return process.mailbox->is_poll_note_wanted ||
           (process.record->runs_script && process.record->script_chain == ChainNumber::none);
  };
  for (const auto until = Clock::now() + time_for_answers;
       std::ranges::any_of(asked, owes_answer) && Clock::now() < until;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  std::set<ProcessIndex> polling;
  for (const auto& [process, tests] : asked) {
    if (process->mailbox->vain_tests != tests) {
      polling.insert(process->index);
    }
  }
  return polling;
}

/// Something other than a message may still move it: a thread outside MPI, or a debugger's user.
bool may_move(const Process& process) {
  const ProcessStatus status = status_of(process.program());
  return status.has_ended() || (process.is_under_gdb ? status.is_stopped() : status.is_held()) ||
         (process.record->is_thread_multiple &&
          status.threads != process.record->waiting.blocked_threads);
}

/// A bell never returns to an earlier value. So if two scans agree, there was a moment between them
/// at which every process slept, and nobody was left to wake one.
bool is_deadlocked(const Processes& all) {
  std::vector<std::pair<const Process*, std::uint32_t>> sleepers;
  for (const Process& process : all) {
    if (process.is_live()) {
      const auto bell = noted_sleep(process);
      if (!bell) {
        return false;
      }
      sleepers.emplace_back(&process, *bell);
    }
  }
  return !sleepers.empty() &&
         std::ranges::none_of(sleepers, [](auto& sleeper) { return may_move(*sleeper.first); }) &&
         std::ranges::all_of(
             sleepers, [](auto& sleeper) { return noted_sleep(*sleeper.first) == sleeper.second; });
}

/// For a live process that has left no note.
RankState state_outside_wait(const Process& process, Places& places, const KnownStacks& stacks,
                             bool reads_stack) {
  const ProcessStatus status = status_of(process.program());
  if (status.has_ended()) {
    return {process.index, Activity::ended};
  }
  const Activity activity = status.is_stopped()   ? Activity::stopped
                            : status.state == 'R' ? Activity::running
                                                  : Activity::sleeping;
  RankState state{process.index, activity, process.record->phase};
  if (const auto known = stacks.find(process.index); known != stacks.end()) {
    state.stack = places.follow(known->second);
  } else if (const ChainNumber script = process.record->script_chain; script != ChainNumber::none) {
    state.stack.places = places.callers_of({process.index, site_of(script)});
  } else if (reads_stack) {
    state.stack = places.follow(places.stack_now(process));
  }
  return state;
}

}  // namespace

Finding survey(Finding finding, const Processes& all, Places& places, const Vigil& vigil,
               const KnownStacks& stacks) {
  const std::set<ProcessIndex> seen_polling = question(all, stacks);
  // A loop that sleeps between its polls may not have answered yet, but it has done so before.
  // In a suspected hang none computes, even if it has just woken and waits for a core.
  const auto polls = [&](const Process& process) {
    return seen_polling.contains(process.index) || (vigil.has_polled_lately(process.index) &&
                                                    (finding.kind == FindingKind::suspected_hang ||
                                                     status_of(process.program()).state == 'S'));
  };
  const auto stacks_until = Clock::now() + time_for_stacks;
  Waits waits;
  for (const Process& process : all) {
    if (!process.is_live()) {
      finding.states.push_back({process.index, Activity::ended});
      continue;
    }
    finding.ranks.push_back(process.index);
    auto wait = read_note(process);
    const Activity activity = wait ? Activity::waiting : Activity::polling;
    if (!wait && polls(process)) {
      wait = read_poll_note(process);
    }
    if (wait) {
      finding.states.push_back({process.index, activity});
      std::ranges::copy(wait->calls, std::back_inserter(finding.calls));
      waits[process.index] = std::move(*wait);
    } else {
      finding.states.push_back(
          state_outside_wait(process, places, stacks, Clock::now() < stacks_until));
    }
  }
  explain_waits(finding, all, waits);
  places.complete(finding);
  return finding;
}

std::optional<Finding> find_deadlock(const Processes& all, Places& places) {
  if (!is_deadlocked(all)) {
    return std::nullopt;
  }
  const auto waiting = std::ranges::count_if(all, &Process::is_live);
  const char* left = waiting < all.count() ? " left" : "";
  const Sentence who = waiting == 1 ? sentence("the only rank", left, " is")
                                    : sentence("all ", waiting, " ranks", left, " are");
  return survey({.kind = FindingKind::deadlock,
                 .summary = sentence("deadlock: ", who, " waiting, and no message can arrive")},
                all, places, Vigil());
}

}  // namespace minimpi
