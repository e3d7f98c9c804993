// What to run, and how: all that the supervisor needs to know.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "finding/kind.hpp"
#include "segment/record.hpp"
#include "segment/spawn.hpp"
#include "system/refusal.hpp"

namespace minimpi {

/// Drops the findings of a kind, if there is no pattern or one of their frames matches it.
struct IgnoreRule {
  FindingKind kind{};
  std::string pattern{};

  static auto fields(auto& self) { return std::tie(self.kind, self.pattern); }
};

/// Passes the encoded rules on to the jobs of a unit test's cases.
constexpr const char* ignore_variable = "MINIMPI_IGNORED";

struct JobPlan {
  std::vector<Program> programs;
  /// For every process, spawned ones too.
  Environment environment;
  CheckLevel check = CheckLevel::off;
  bool checks_nan = false;
  std::vector<IgnoreRule> ignored;
  /// Gets the findings, as SARIF.
  std::string report_path;
  std::optional<std::uint64_t> seed;
  /// For --explore: how many seeds to try, and the command line without it and without --seed.
  int seeds_to_explore = 0;
  std::vector<std::string> replay_words;
  std::string trace_path;
  bool prints_profile = false;
  int trace_mebibytes = 256;
  std::optional<Clock::duration> timeout;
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
  /// The helper that reads debugging information; see report/locate.cpp.
  std::string locator;
  /// About the command line.
  std::vector<std::string> warnings;
  /// The folder of the libraries that stand in for other MPIs; see run/stand_ins.hpp.
  std::string stand_ins;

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

}  // namespace minimpi
