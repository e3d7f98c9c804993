#include "run/verdict.hpp"

#include <cstdio>

#include "report/prose.hpp"

namespace minimpi {

void Verdict::add(Finding finding) {
  if (plan_.check == CheckLevel::strict) {
    finding.severity = Severity::error;
  }
  if (counter_.add(finding)) {
    show(finding);
  }
}

void Verdict::fail(Failure failure) {
  if (!failure_) {
    failure_ = std::move(failure);
  } else if (!must_end_ && failure.finding) {
    show(*failure.finding);  // The first failure let the job go on, so this one is news.
  }
  must_end_ = true;
}

void Verdict::fail_after_finalize(ProcessIndex process, Failure failure) {
  // A seed does not order what ranks do after MPI_Finalize. For a replay to end alike, the lowest
  // rank's failure counts, and not the first.
  if (!failure_ || (plan_.seed && process < failed_after_finalize_)) {
    failure_ = std::move(failure);
    failed_after_finalize_ = process;
  }
}

void Verdict::fail_late(const Refusal& refusal) {
  show({.kind = FindingKind::cannot_write, .summary = sentence(refusal.what())});
  if (!failure_) {
    failure_ = Failure{refusal.exit_code()};
  }
}

void Verdict::show(const Finding& finding) {
  say(describe(finding, processes_));
  if (plan_.test_findings) {
    // Programs built with minimpi/test_job.hpp read this line. Any new field goes at its end.
    dprintf(*plan_.test_findings, "%s\n", text(name_of(finding.kind), " ", finding.code).c_str());
  }
}

void Verdict::show_failure() {
  if (failure_ && failure_->finding && !std::exchange(is_failure_shown_, true)) {
    show(*failure_->finding);
  }
}

void Verdict::conclude() {
  say(counter_.summary(processes_));
  show_failure();
}

void Verdict::say(const std::string& lines) {
  if (!lines.empty()) {
    streams_.report(text("mpiexec: ", lines, lines.ends_with('\n') ? "" : "\n"));
  }
}

int Verdict::exit_code() const {
  if (failure_) {
    return failure_->exit_code;
  }
  return counter_.has_error() ? exit_failed : 0;
}

std::string Verdict::describe_failure() const {
  return failure_ && failure_->finding ? describe(*failure_->finding, processes_) : "";
}

}  // namespace minimpi
