#include "report/waits.hpp"

#include "base/encoding.hpp"
#include "report/causes.hpp"
#include "segment/bell.hpp"
#include "system/proc.hpp"

namespace minimpi {
namespace {

using Activity = RankState::Activity;

/// Each stack costs a few milliseconds, and a job that timed out should end soon.
constexpr std::chrono::seconds time_for_stacks{2};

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

/// Something other than a message may still move it: a thread outside MPI, or a debugger's user.
bool may_move(const Process& process) {
  const ProcessStatus status = status_of(process.program());
  return status.has_ended() || status.is_held() ||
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
RankState state_outside_wait(const Process& process, Places& places, bool reads_stack) {
  const ProcessStatus status = status_of(process.program());
  if (status.has_ended()) {
    return {process.index, Activity::ended};
  }
  const Activity activity = status.is_held()      ? Activity::stopped
                            : status.state == 'R' ? Activity::running
                                                  : Activity::sleeping;
  return {process.index, activity, process.record->phase,
          reads_stack ? places.follow(places.stack_now(process)) : UserStack{}};
}

}  // namespace

Finding survey(Finding finding, const Processes& all, Places& places) {
  const auto stacks_until = Clock::now() + time_for_stacks;
  Waits waits;
  for (const Process& process : all) {
    if (!process.is_live()) {
      finding.states.push_back({process.index, Activity::ended});
      continue;
    }
    finding.ranks.push_back(process.index);
    if (auto wait = read_note(process)) {
      finding.states.push_back({process.index, Activity::waiting});
      std::ranges::copy(wait->calls, std::back_inserter(finding.calls));
      waits[process.index] = std::move(*wait);
    } else {
      finding.states.push_back(state_outside_wait(process, places, Clock::now() < stacks_until));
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
                all, places);
}

}  // namespace minimpi
