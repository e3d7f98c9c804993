#include "report/causes.hpp"

#include <set>

namespace minimpi {
namespace {

constexpr std::size_t most_hints = 2;
/// Of a longer cycle, only the first and the last few are named.
constexpr std::size_t longest_whole_cycle = 8;
constexpr std::size_t named_at_start = 3;
constexpr std::size_t named_at_end = 1;

/// Extends `path` depth first, until it meets itself; then leaves only the cycle in it.
bool close_cycle(const Waits& waits, ProcessIndex process, std::vector<ProcessIndex>& path,
                 std::set<ProcessIndex>& seen) {
  if (!seen.insert(process).second || !waits.contains(process)) {
    const auto start = std::ranges::find(path, process);
    if (start == path.end()) {
      return false;
    }
    path.erase(path.begin(), start);
    return true;
  }
  path.push_back(process);
  // A note may still name a rank that has since joined the same collective, so those come last.
  const Waiting& wait = waits.at(process);
  std::vector<ProcessIndex> needs = wait.needs;
  std::ranges::stable_partition(needs, [&](ProcessIndex needed) {
    return wait.collectives.empty() || !waits.contains(needed) ||
           waits.at(needed).collectives != wait.collectives;
  });
  for (const ProcessIndex needed : needs) {
    if (close_cycle(waits, needed, path, seen)) {
      return true;
    }
  }
  path.pop_back();
  return false;
}

/// Whether it only sends, and may not return before its message is received.
bool is_blocking_send(const ShownCall& call) {
  const Traits& traits = traits_of(call.function);
  return traits.until == Until::call_returns && !traits.receives &&
         (traits.send_mode == SendMode::standard || traits.send_mode == SendMode::synchronous);
}

void add_cycle(Finding& finding, const Processes& all, const Waits& waits) {
  std::vector<ProcessIndex>& cycle = finding.cycle;
  std::set<ProcessIndex> seen;
  if (std::ranges::none_of(
          waits, [&](auto& wait) { return close_cycle(waits, wait.first, cycle, seen); })) {
    return;
  }
  Sentence cause("cycle of waits: ");
  for (std::size_t at = 0; at < cycle.size(); ++at) {
    if (cycle.size() <= longest_whole_cycle || at < named_at_start ||
        at >= cycle.size() - named_at_end) {
      append(cause, sentence(all[cycle[at]].mention(), " -> "));
    } else if (at == named_at_start) {
      append(cause, "... -> ");
    }
  }
  finding.causes.push_back(sentence(cause, all[cycle[0]].mention()));
  const auto sends = [&](ProcessIndex process) {
    return std::ranges::any_of(waits.at(process).calls, is_blocking_send);
  };
  // Where a tool holds the sends, only a trial can show whether buffering would help.
  if (std::ranges::all_of(cycle, sends) && finding.unbuffered.empty()) {
    finding.hints.emplace_back(facing_sends_hint);
  }
}

/// False unless different collectives have met on one communicator.
bool add_mismatch(Finding& finding, const Processes& all, const Waits& waits) {
  using Callers = std::map<std::string_view, std::vector<ProcessIndex>>;
  std::map<std::pair<std::uint64_t, std::uint32_t>, Callers> turns;
  for (const auto& [process, wait] : waits) {
    for (const auto& [context, number, function] : wait.collectives) {
      std::vector<ProcessIndex>& callers = turns[{context, number}][function_name(function)];
      if (callers.empty() || callers.back() != process) {
        callers.push_back(process);
      }
    }
  }
  const auto mixed = std::ranges::find_if(turns, [](auto& turn) { return turn.second.size() > 1; });
  if (mixed == turns.end()) {
    return false;
  }
  Sentence cause("different collectives meet on one communicator: ");
  const char* separator = "";
  for (const auto& [name, callers] : mixed->second) {
    append(cause,
           sentence(std::exchange(separator, " against "), name, " on ", name_ranks(all, callers)));
  }
  finding.causes.push_back(cause);
  finding.hints.emplace_back(
      "all ranks of a communicator must call the same collectives, in the same order");
  return true;
}

void add_hints(Finding& finding, const Waits& waits) {
  std::set<Sentence> seen;
  for (const auto& [process, wait] : waits) {
    for (const Sentence& hint : wait.hints) {
      if (seen.insert(hint).second) {
        finding.hints.push_back(hint);
      }
    }
  }
  finding.hints_left_out = finding.hints.size() - std::min(finding.hints.size(), most_hints);
  finding.hints.resize(finding.hints.size() - finding.hints_left_out);
}

}  // namespace

void explain_waits(Finding& finding, const Processes& all, const Waits& waits) {
  std::vector<Sentence> mismatches;
  for (const auto& [process, wait] : waits) {
    std::ranges::copy(wait.unbuffered, std::back_inserter(finding.unbuffered));
    finding.awaited.insert(wait.needs.begin(), wait.needs.end());
    std::ranges::copy(wait.mismatches, std::back_inserter(mismatches));
    if (finding.causes.size() < most_hints) {
      std::ranges::copy(wait.causes, std::back_inserter(finding.causes));
    }
  }
  // A script that has failed is the whole story. Its MPI_Finalize only adds false leads.
  if (!finding.causes.empty()) {
    return;
  }
  if (!add_mismatch(finding, all, waits)) {
    if (finding.kind == FindingKind::deadlock || finding.kind == FindingKind::suspected_hang) {
      add_cycle(finding, all, waits);
    }
    if (!mismatches.empty()) {
      finding.hints.push_back(mismatches[0]);  // The others are most likely its echoes.
    }
  }
  add_hints(finding, waits);
}

}  // namespace minimpi
