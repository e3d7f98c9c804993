// What to run, and how: all that the supervisor needs to know.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "segment/record.hpp"
#include "segment/spawn.hpp"

namespace minimpi {

/// The launcher's own exit codes. The last three are those of timeout(1) and the shells.
constexpr int exit_failed = 1;
constexpr int exit_bad_usage = 2;
constexpr int exit_timed_out = 124;
constexpr int exit_cannot_run = 126;
constexpr int exit_not_found = 127;

constexpr int exit_code_of_signal(int number) {
  return 128 + number;
}

/// A reason not to start, or not to go on. The message follows "mpiexec: ".
class Refusal : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Refusal(int exit_code, const Parts&... parts)
      : std::runtime_error(text(parts...)), exit_code_(exit_code) {}

  [[nodiscard]] int exit_code() const { return exit_code_; }

 private:
  int exit_code_;
};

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
  /// The helper that reads debugging information; see locate.cpp.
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
