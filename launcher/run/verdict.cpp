#include "run/verdict.hpp"

#include <boost/algorithm/string/join.hpp>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "report/ignoring.hpp"
#include "report/prose.hpp"

namespace minimpi {
namespace {

Refusal cannot_write_report(int exit_code, const std::string& path) {
  return Refusal(exit_code, "cannot write the report '", path, "': ", std::strerror(errno));
}

}  // namespace

Verdict::Verdict(const JobPlan& plan, const Processes& processes, Streams& streams)
    : plan_(plan), processes_(processes), streams_(streams) {
  // Emptied, so that a job that is killed leaves no earlier run's findings, and no clean sheet.
  if (!plan.report_path.empty() && !std::ofstream(plan.report_path)) {
    throw cannot_write_report(exit_bad_usage, plan.report_path);
  }
}

bool Verdict::ignores(const Finding& finding) const {
  return is_ignored(finding, plan_.ignored);
}

bool Verdict::add(Finding finding) {
  if (ignores(finding)) {
    counter_.add_ignored(finding);
    return false;
  }
  if (plan_.check == CheckLevel::strict && finding.severity == Severity::warning) {
    finding.severity = Severity::error;
  }
  const bool is_news = finding.severity == Severity::note || counter_.add(finding);
  if (is_news) {
    show(finding);
  }
  return is_news;
}

void Verdict::foresee(Failure crash) {
  show(crash.finding.value());
  foreseen_ = std::move(crash);
}

void Verdict::fail(Failure failure) {
  const auto is_of_kind = [&](FindingKind kind) {
    return failure.finding && failure.finding->kind == kind;
  };
  if (!failure_ && is_of_kind(FindingKind::deadlock) && counter_.explains(*failure.finding)) {
    failure.finding = {.kind = FindingKind::deadlock,
                       .summary = sentence("deadlock: it follows from the collectives above"),
                       .ranks = failure.finding->ranks};
    is_failure_an_echo_ = true;
  }
  is_failure_shown_ |= !failure_ && foreseen_ && is_of_kind(FindingKind::crash);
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
  if (!failure_ || (plan_.is_scheduled() && process < failed_after_finalize_)) {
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
  const std::string prose = describe(finding, processes_);
  say(prose);
  const bool is_mistake = finding.kind != FindingKind::whereabouts &&
                          !(finding.kind == FindingKind::deadlock && is_failure_an_echo_);
  if (is_mistake && (!plan_.report_path.empty() || !plan_.trace_path.empty())) {
    shown_.push_back(explained(finding, prose));
  }
  if (plan_.is_explored && finding.severity == Severity::warning) {
    // In any order, as two ranks may each name their own calls first.
    std::set<std::string> places;
    for (const ShownCall& call : finding.calls) {
      places.insert(describe_briefly(finding.places.at(call.where)));
    }
    const std::string identity = text(name_of(finding.kind), " ", boost::join(places, " "));
    warnings_.emplace_back(identity, prose);
  }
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
  if (!plan_.report_path.empty() &&
      !(std::ofstream(plan_.report_path) << sarif_log(shown_, processes_)).flush()) {
    fail_late(cannot_write_report(exit_failed, plan_.report_path));
  }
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

std::optional<ShownFinding> Verdict::describe_failure() const {
  if (!failure_ || !failure_->finding) {
    return std::nullopt;
  }
  return explained(*failure_->finding, describe(*failure_->finding, processes_));
}

ShownFinding Verdict::explained(const Finding& finding, std::string prose) const {
  if (finding.severity >= Severity::error && !plan_.explanation.empty()) {
    prose += text(prose.ends_with('\n') ? "" : "\n", plan_.explanation);
  }
  return {finding, std::move(prose)};
}

}  // namespace minimpi
