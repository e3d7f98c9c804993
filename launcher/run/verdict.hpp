// Takes every finding of a job, shows it when it is due, and decides the exit code.
#pragma once

#include <optional>
#include <string>

#include "finding/finding.hpp"
#include "report/counter.hpp"
#include "report/sarif.hpp"
#include "run/streams.hpp"

namespace minimpi {

/// Why a job fails.
struct Failure {
  int exit_code;
  /// None if there is nothing to say, or nobody to say it to.
  std::optional<Finding> finding{};
  /// When the ranks were as the finding says, if they were let go on since.
  std::optional<Clock::time_point> as_of{};
};

class Verdict {
 public:
  /// Refuses at once if the file of --report cannot be written.
  Verdict(const JobPlan& plan, const Processes& processes, Streams& streams);

  /// For a finding that lets the job go on. True if it was shown: it may be ignored, or a repeat.
  bool add(Finding finding);
  [[nodiscard]] bool ignores(const Finding& finding) const;
  /// The job must end. Failures after that are taken for consequences, and are not shown.
  void fail(Failure failure);
  /// Shows a crash before it has ended its process, for a debugger's user to look at.
  void foresee(Failure crash);
  /// Fails with that crash, if there was one.
  void fail_as_foreseen(Failure otherwise) { fail(foreseen_.value_or(std::move(otherwise))); }
  /// For a process that failed after MPI_Finalize. Nobody waits for it, so the others may finish.
  void fail_after_finalize(ProcessIndex process, Failure failure);
  /// For a failure of our own, once the job has ended.
  void fail_late(const Refusal& refusal);

  void show(const Finding& finding);
  /// The failure is kept back until the ranks' output is through, or this is called.
  void show_failure();
  /// Shows the checker's totals, and then the failure. Writes the file of --report.
  void conclude();
  /// Prints "mpiexec: " and the lines, if there are any.
  void say(const std::string& lines);

  [[nodiscard]] bool must_end() const { return must_end_; }
  [[nodiscard]] int exit_code() const;
  [[nodiscard]] std::optional<Clock::time_point> failure_as_of() const {
    return failure_ ? failure_->as_of : std::nullopt;
  }
  /// See Outcome.
  [[nodiscard]] const auto& warnings() const { return warnings_; }
  /// Those that the failure concerns.
  [[nodiscard]] std::vector<ProcessIndex> failed_ranks() const {
    return failure_ && failure_->finding ? failure_->finding->ranks : std::vector<ProcessIndex>{};
  }
  [[nodiscard]] const std::vector<ShownFinding>& shown() const { return shown_; }
  [[nodiscard]] std::optional<ShownFinding> describe_failure() const;

 private:
  /// With the choices that a search blames for it.
  [[nodiscard]] ShownFinding explained(const Finding& finding, std::string prose) const;
  const JobPlan& plan_;
  const Processes& processes_;
  Streams& streams_;
  FindingCounter counter_;
  /// For --report and --trace.
  std::vector<ShownFinding> shown_;
  std::vector<std::pair<std::string, std::string>> warnings_;
  std::optional<Failure> foreseen_;
  /// The one that gives the job its exit code.
  std::optional<Failure> failure_;
  /// The process that `failure_` is about, if it failed after MPI_Finalize.
  std::optional<ProcessIndex> failed_after_finalize_;
  bool is_failure_shown_ = false;
  /// It is a deadlock that an error of the checker has explained.
  bool is_failure_an_echo_ = false;
  bool must_end_ = false;
};

}  // namespace minimpi
