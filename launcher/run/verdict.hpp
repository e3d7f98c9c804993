// Takes every finding of a job, shows it when it is due, and decides the exit code.
#pragma once

#include <optional>
#include <string>

#include "finding/finding.hpp"
#include "report/counter.hpp"
#include "run/streams.hpp"

namespace minimpi {

/// Why a job fails.
struct Failure {
  int exit_code;
  /// None if there is nothing to say, or nobody to say it to.
  std::optional<Finding> finding{};
};

class Verdict {
 public:
  Verdict(const JobPlan& plan, const Processes& processes, Streams& streams)
      : plan_(plan), processes_(processes), streams_(streams) {}

  /// For a finding of the checker. It is shown now, unless it is a repeat.
  void add(Finding finding);
  /// The job must end. Failures after that are taken for consequences, and are not shown.
  void fail(Failure failure);
  /// For a process that failed after MPI_Finalize. Nobody waits for it, so the others may finish.
  void fail_after_finalize(ProcessIndex process, Failure failure);
  /// For a failure of our own, once the job has ended.
  void fail_late(const Refusal& refusal);

  void show(const Finding& finding);
  /// The failure is kept back until the ranks' output is through, or this is called.
  void show_failure();
  /// Shows the checker's totals, and then the failure.
  void conclude();
  /// Prints "mpiexec: " and the lines, if there are any.
  void say(const std::string& lines);

  [[nodiscard]] bool must_end() const { return must_end_; }
  [[nodiscard]] int exit_code() const;
  /// Empty if the job has not failed.
  [[nodiscard]] std::string describe_failure() const;

 private:
  const JobPlan& plan_;
  const Processes& processes_;
  Streams& streams_;
  FindingCounter counter_;
  /// The one that gives the job its exit code.
  std::optional<Failure> failure_;
  /// The process that `failure_` is about, if it failed after MPI_Finalize.
  std::optional<ProcessIndex> failed_after_finalize_;
  bool is_failure_shown_ = false;
  bool must_end_ = false;
};

}  // namespace minimpi
