// What to run, and how: all that the supervisor needs to know.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "finding/kind.hpp"
#include "job/outcome.hpp"
#include "protocol/spawn.hpp"
#include "segment/record.hpp"
#include "system/refusal.hpp"

namespace minimpi {

/// Drops the findings of a kind, if there is no pattern or one of their frames matches it.
struct IgnoreRule {
  FindingKind kind{};
  std::string pattern{};

  static auto fields(auto& self) { return std::tie(self.kind, self.pattern); }
};

/// When a search stops, though it is not through. Zero is no limit.
struct SearchLimit {
  std::int64_t runs = 0;
  std::int64_t milliseconds = 0;

  [[nodiscard]] std::optional<Clock::time_point> deadline(Clock::time_point began) const {
    return milliseconds > 0 ? std::optional(began + std::chrono::milliseconds(milliseconds))
                            : std::nullopt;
  }
  [[nodiscard]] bool is_met(std::int64_t made, Clock::time_point began) const {
    return made > 0 && ((runs > 0 && made >= runs) ||
                        Clock::now() >= deadline(began).value_or(Clock::time_point::max()));
  }
  static auto fields(auto& self) { return std::tie(self.runs, self.milliseconds); }
};

/// Holds the encoded JobPlan::Heritage, for the jobs of a unit test's cases.
constexpr const char* heritage_variable = "MINIMPI_FOR_CASES";
/// Holds a descriptor, to which the rank of such a case writes when a check fails.
constexpr const char* failed_check_variable = "MINIMPI_FAILED_CHECK";

/// The simulated time of a job on so many ranks, in nanoseconds.
struct ScalingPoint {
  int ranks;
  std::int64_t time;
};

struct JobPlan {
  std::vector<Program> programs;
  /// For every process, spawned ones too.
  Environment environment;
  CheckLevel check = CheckLevel::off;
  bool checks_nan = false;
  bool shares_allocations = false;
  std::vector<IgnoreRule> ignored;
  /// Gets the findings, as SARIF.
  std::string report_path;

  std::optional<std::uint64_t> seed;
  /// For all but a seed.
  Scheduling scheduling = Scheduling::none;
  std::vector<Decision> given;
  bool has_early_data = false;
  int poll_limit = 8;
  /// For --explore: how many seeds to try, or whether to try all outcomes.
  int seeds_to_explore = 0;
  bool explores_all = false;
  SearchLimit search_limit;
  /// The command line, without what chooses the runs.
  std::vector<std::string> replay_words;
  /// It is a run of --explore, which nobody watches: its steps are kept, and a suspected hang ends
  /// it.
  bool is_explored = false;
  /// And nobody will read its output either, unless it fails.
  bool is_quiet = false;
  /// When its search runs out of time.
  std::optional<Clock::time_point> cut_at;
  /// Of the failure that it is to show, for --report and --trace.
  std::string explanation;

  int nodes = 0;
  /// Those of this library, and of an ordinary cluster.
  Link within_node{150, 30, 15};
  Link between_nodes{2000, 200, 10};
  bool has_own_network = false;
  /// The rank counts of --scaling, and the times of those that have run.
  std::vector<int> scaling;
  std::vector<ScalingPoint> scaled;

  std::string trace_path;
  bool prints_profile = false;
  int trace_mebibytes = 256;
  std::optional<Clock::duration> timeout;
  /// Of polling in vain, before a hang is suspected.
  std::chrono::seconds time_to_suspect{10};
  bool binds_to_cores = false;
  bool tags_output = false;
  std::string output_directory;
  bool debugs_all = false;
  std::set<ProcessIndex> debugged_ranks;
  /// For an editor that starts us in gdb's place: the interpreter that it speaks, and the terminal
  /// for the ranks' output.
  std::string gdb_interpreter;
  std::string gdb_terminal;
  /// The one that inherits standard input, if any.
  std::optional<ProcessIndex> reading_rank = process_at(0);
  /// Instead of programs: the segment of a running one, our parent, which wants to spawn.
  std::optional<int> adopted_segment;
  /// For a case of a unit test: the descriptors that get our reports as prose, and as records. See
  /// minimpi/test_job.hpp. Programs built with its first release give only the former, and judge a
  /// case by "mpiexec: deadlock: ", "exited with code 1" and the name of the error in it.
  std::optional<int> test_reports;
  std::optional<int> test_findings;
  /// The one to which its ranks post their events. A quiet run must not.
  std::optional<int> test_events;
  /// The helper that reads debugging information; see report/locate.cpp.
  std::string locator;
  /// About the command line.
  std::vector<std::string> warnings;
  /// The folder of the libraries that stand in for other MPIs; see run/stand_ins.hpp.
  std::string stand_ins;

  /// What the cases of a unit test take over.
  struct Heritage {
    std::vector<IgnoreRule> ignored;
    std::vector<Decision> wishes;
    SearchLimit search_limit;
    std::string trace_path;
    bool prints_profile = false;
    int trace_mebibytes = 0;

    static auto fields(auto& self) {
      return std::tie(self.ignored, self.wishes, self.search_limit, self.trace_path,
                      self.prints_profile, self.trace_mebibytes);
    }
  };

  [[nodiscard]] bool is_scheduled() const { return seed || scheduling != Scheduling::none; }
  [[nodiscard]] bool is_simulated() const { return scheduling == Scheduling::simulated; }
  [[nodiscard]] bool repeats_addresses() const {
    return scheduling == Scheduling::scripted || scheduling == Scheduling::wished;
  }
  [[nodiscard]] bool orders_output() const {
    return is_scheduled() && !is_quiet && !is_simulated();
  }
  [[nodiscard]] bool explores() const { return explores_all || seeds_to_explore > 0; }
  [[nodiscard]] bool is_debugged() const { return !debugged_ranks.empty(); }
  [[nodiscard]] bool records_calls() const { return prints_profile || !trace_path.empty(); }
  [[nodiscard]] int ranks() const {
    int sum = 0;
    for (const Program& program : programs) {
      sum += program.count;
    }
    return sum;
  }
};

/// What makes one run of --explore differ from the others.
struct Variation {
  Scheduling scheduling = Scheduling::none;
  std::uint64_t seed = 0;
  std::vector<Decision> given{};
  bool has_early_data = false;
  /// For the many runs that only explain a failure, which may be an endless poll.
  bool is_impatient = false;
  /// Its ranks are no clones, as its data is compared with another run's, and may hold addresses.
  bool is_fresh = false;
  /// In ticks of the Clock; 0 for never.
  std::int64_t cut_at = 0;

  [[nodiscard]] JobPlan of(JobPlan plan) const {
    const bool is_seeded = scheduling == Scheduling::seeded;
    plan.seed = is_seeded ? std::optional(seed) : std::nullopt;
    plan.scheduling = is_seeded ? Scheduling::none : scheduling;
    plan.given = given;
    plan.has_early_data = has_early_data;
    plan.time_to_suspect = is_impatient ? std::chrono::seconds(1) : plan.time_to_suspect;
    if (cut_at != 0) {
      plan.cut_at = Clock::time_point(Clock::duration(cut_at));
    }
    return plan;
  }
  static auto fields(auto& self) {
    return std::tie(self.scheduling, self.seed, self.given, self.has_early_data, self.is_impatient,
                    self.cut_at);
  }
};

}  // namespace minimpi
