#include "report/waits.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <map>
#include <set>

#include "report/table.hpp"
#include "segment/bell.hpp"
#include "system/numbers.hpp"
#include "system/proc.hpp"

namespace minimpi {
namespace {

constexpr std::size_t most_hints = 4;
constexpr std::size_t longest_whole_cycle = 8;
/// Each stack costs a few milliseconds, and a job that timed out should end soon.
constexpr std::chrono::seconds time_for_stacks{2};

/// A WaitNote, taken apart.
struct Wait {
  std::vector<Row> rows;
  std::vector<int> needs;
  /// Names, by context and number.
  std::map<std::string, std::string> collectives;
  std::vector<std::string> hints;
};

using Waits = std::map<int, Wait>;

/// The value of its bell, if the process is asleep and its note says why.
std::optional<std::uint32_t> noted_sleep(const Process& process) {
  const std::uint32_t bell = process.mailbox->bell;
  const bool is_noted = state_of(bell) == BellState::asleep && process.record->waiting.bell == bell;
  return is_noted ? std::optional(bell) : std::nullopt;
}

/// Nothing if the process is awake, or woke while we read.
std::optional<Wait> read_wait(const Process& process, Places& places) {
  const auto bell = noted_sleep(process);
  const std::string note(bell ? process.record->waiting.lines.view() : "");
  if (!bell || noted_sleep(process) != bell) {
    return std::nullopt;
  }
  Wait wait;
  std::vector<std::string> lines;
  for (const std::string& line : boost::split(lines, note, boost::is_any_of("\n"))) {
    std::vector<std::string> fields;
    boost::split(fields, line, boost::is_any_of("\t"));
    fields.resize(4);
    const std::string& keyword = fields[0];
    if (keyword == "call" || keyword == "request") {
      wait.rows.push_back(
          {(keyword == "call" ? "" : "  for ") + fields[1], places.resolve(fields[2])});
    } else if (keyword == "needs") {
      wait.needs.push_back(parse_number<int>(fields[1]).value_or(-1));
    } else if (keyword == "collective") {
      wait.collectives[fields[1] + " " + fields[2]] = fields[3];
    } else if (keyword == "hint") {
      wait.hints.push_back(fields[1]);
    }
  }
  return wait;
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

/// Extends `path` depth first, until it meets itself; then leaves only the cycle in it.
bool close_cycle(const Waits& waits, int process, std::vector<int>& path, std::set<int>& seen) {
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
  const Wait& wait = waits.at(process);
  std::vector<int> needs = wait.needs;
  std::ranges::stable_partition(needs, [&](int needed) {
    return wait.collectives.empty() || !waits.contains(needed) ||
           waits.at(needed).collectives != wait.collectives;
  });
  for (const int needed : needs) {
    if (close_cycle(waits, needed, path, seen)) {
      return true;
    }
  }
  path.pop_back();
  return false;
}

std::string describe_cycle(const Processes& all, const Waits& waits) {
  std::vector<int> cycle;
  std::set<int> seen;
  if (std::ranges::none_of(
          waits, [&](auto& wait) { return close_cycle(waits, wait.first, cycle, seen); })) {
    return "";
  }
  std::vector<std::string> names;
  names.reserve(cycle.size() + 1);
  for (const int process : cycle) {
    names.push_back(all[process].name());
  }
  if (names.size() > longest_whole_cycle) {
    names.erase(names.begin() + 3, names.end() - 2);
    names[3] = "...";
  }
  names.push_back(names[0]);
  const bool all_send = std::ranges::all_of(cycle, [&](int process) {
    return std::ranges::any_of(waits.at(process).rows, [](const Row& row) {
      return row.what.starts_with("MPI_Send(") || row.what.starts_with("MPI_Ssend(");
    });
  });
  return text("cycle of waits: ", boost::join(names, " -> "), "\n",
              all_send ? "hint: a send may wait for its receive; use MPI_Sendrecv, or post "
                         "MPI_Irecv before sending\n"
                       : "");
}

/// Empty unless different collectives have met on one communicator.
std::string describe_mismatch(const Processes& all, const Waits& waits) {
  std::map<std::string, std::map<std::string, std::vector<int>>> callers;
  for (const auto& [process, wait] : waits) {
    for (const auto& [turn, name] : wait.collectives) {
      callers[turn][name].push_back(process);
    }
  }
  for (const auto& [turn, by_name] : callers) {
    if (by_name.size() > 1) {
      std::vector<std::string> sides;
      for (const auto& [name, processes] : by_name) {
        sides.push_back(text(name, " on ", name_ranks(all, processes)));
      }
      return text(
          "different collectives meet on one communicator: ", boost::join(sides, " against "),
          "\nhint: all ranks of a communicator must call the same collectives, in the same "
          "order\n");
    }
  }
  return "";
}

std::string list_hints(const Waits& waits, Places& places) {
  std::set<std::string> seen;
  std::string hints;
  for (const auto& [process, wait] : waits) {
    for (const std::string& hint : wait.hints) {
      if (seen.insert(hint).second && seen.size() <= most_hints) {
        hints += text("hint: ", places.resolve(hint), "\n");
      }
    }
  }
  return seen.size() > most_hints ? text(hints, "(and ", seen.size() - most_hints, " more)\n")
                                  : hints;
}

Row describe_activity(const Process& process, Places& places, bool reads_stack) {
  const ProcessStatus status = status_of(process.program());
  if (status.has_ended()) {
    return {"ended", ""};
  }
  const UserStack user = reads_stack ? places.follow(places.stack_now(process)) : UserStack{};
  const std::string where = user.places.empty() ? "" : user.places[0].describe();
  if (status.is_held()) {
    return {"stopped, or in a debugger", where};
  }
  if (!user.mpi_call.empty()) {
    return {"busy or polling in " + user.mpi_call, where};
  }
  const Phase phase = process.record->phase;
  // Without a stack, we cannot tell whether it is inside MPI.
  const char* running = where.empty() ? "running" : "computing";
  return {text(status.state == 'R' ? running : "sleeping, or waiting for input or output",
               phase == Phase::before_init ? ", before MPI_Init" : "",
               phase == Phase::finalized ? ", after MPI_Finalize" : ""),
          where};
}

struct Survey {
  Waits waits;
  std::string table;
};

Survey survey(const Processes& all, Places& places) {
  const auto stacks_until = Clock::now() + time_for_stacks;
  Waits waits;
  std::vector<RankRows> ranks;
  for (const Process& process : all) {
    if (!process.is_live()) {
      ranks.push_back({process.index, {{"ended", ""}}});
    } else if (auto wait = read_wait(process, places)) {
      ranks.push_back({process.index, wait->rows});
      waits[process.index] = std::move(*wait);
    } else {
      ranks.push_back(
          {process.index, {describe_activity(process, places, Clock::now() < stacks_until)}});
    }
  }
  return {std::move(waits), tabulate(all, ranks)};
}

}  // namespace

std::optional<std::string> find_deadlock(const Processes& all, Places& places) {
  if (!is_deadlocked(all)) {
    return std::nullopt;
  }
  const auto [waits, table] = survey(all, places);
  const char* left = waits.size() < all.size() ? " left" : "";
  const std::string mismatch = describe_mismatch(all, waits);
  return text("deadlock: ",
              waits.size() == 1 ? text("the only rank", left, " is")
                                : text("all ", waits.size(), " ranks", left, " are"),
              " waiting, and no message can arrive\n", table,
              mismatch.empty() ? describe_cycle(all, waits) : mismatch, list_hints(waits, places));
}

std::string tabulate_whereabouts(const Processes& all, Places& places) {
  const auto [waits, table] = survey(all, places);
  return table + describe_mismatch(all, waits) + list_hints(waits, places);
}

}  // namespace minimpi
