// What to run, and how: all that the supervisor needs to know.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "segment/record.hpp"
#include "segment/spawn.hpp"
#include "system/refusal.hpp"

namespace minimpi {

struct JobPlan {
  std::vector<Program> programs;
  /// For every process, spawned ones too.
  Environment environment;
  CheckLevel check = CheckLevel::off;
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
  std::optional<int> debugged_rank;
  /// Instead of programs: the segment of a running one, our parent, which wants to spawn.
  std::optional<int> adopted_segment;
  /// For a case of a unit test: the descriptor that gets our reports. See minimpi/test_job.hpp.
  std::optional<int> test_reports;
  /// The helper that reads debugging information; see report/locate.cpp.
  std::string locator;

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
