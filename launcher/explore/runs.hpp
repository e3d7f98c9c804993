// Runs one job again and again, each time with the same input, and keeps each run's output back.
#pragma once

#include "explore/kept_input.hpp"
#include "run/front.hpp"

namespace minimpi {

struct Run {
  /// Its place among those that were started.
  std::int64_t number = 0;
  Outcome outcome{};
  Descriptor output{};
  Descriptor errors{};

  /// Passes on what it wrote.
  void show() const;
};

/// The launcher could not start the job at all, and has said why.
struct NoStart {
  int exit_code;
};

class Runs {
 public:
  Runs(Front& front, const JobPlan& plan) : front_(front), plan_(plan) {}

  /// Such a run is quiet: it is faster, and writes no trace or report. Returns its number.
  std::int64_t start(Variation variation);
  /// Throws NoStart.
  Run finish_any();
  Run run(Variation variation);
  /// For the user to see, in full. If it does not fail, `otherwise` is shown in its place.
  void show_failure(Variation variation, const Run& otherwise, const std::string& explanation);
  /// After all have passed: shows their warnings, and writes the files that the user asked for.
  void show_success(Variation variation);
  void cancel_all();
  /// Runs that start from now on are cut at that time.
  void set_deadline(std::optional<Clock::time_point> deadline) { deadline_ = deadline; }

  [[nodiscard]] int running() const { return static_cast<int>(running_.size()); }
  [[nodiscard]] std::int64_t started() const { return started_; }
  [[nodiscard]] int interruption() const { return front_.interruption(); }
  [[nodiscard]] const JobPlan& plan() const { return plan_; }
  [[nodiscard]] Front& front() const { return front_; }

  /// Rewrites one line of a terminal, a few times a second.
  void show_progress(const std::function<std::string()>& words);
  /// For a unit test's case, the lines go to its framework.
  void say(const std::string& lines);
  /// The command that runs the job with that flag.
  [[nodiscard]] std::string replay_command(const std::string& flag) const;

 private:
  struct Running {
    Run run;
    pid_t feeder;
    Variation variation;
  };

  /// A loud run has an explanation, which may be empty.
  void begin(Variation variation, const std::optional<std::string>& explanation);

  Front& front_;
  const JobPlan& plan_;
  KeptInput input_;
  std::map<pid_t, Running> running_;
  std::int64_t started_ = 0;
  std::optional<Clock::time_point> deadline_;
  std::map<std::string, std::string> warnings_;
  std::optional<Variation> first_warned_;
  bool has_progress_line_ = false;
  Clock::time_point progress_shown_at_{};
};

}  // namespace minimpi
