#include "explore/dispatch.hpp"

#include <fcntl.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cstdio>
#include <filesystem>

#include "base/encoding.hpp"
#include "explore/explanation.hpp"
#include "explore/modes.hpp"

namespace minimpi {
namespace {

int run_many(Front& front, const JobPlan& plan) {
  Runs runs(front, plan);
  try {
    return plan.explores_all ? explore_all(runs)
           : plan.explores() ? explore_seeds(runs)
                             : measure_scaling(runs);
  } catch (const NoStart& refused) {
    return refused.exit_code;
  }
}

/// A replay that passes may only have missed its race, after an edit or with other ranks.
int run_once(Front& front, const JobPlan& plan) {
  const Outcome outcome = front.run(plan);
  const auto was_missed = [&](const Decision& wish) {
    return wish.step.kind == Step::Kind::choice &&
           std::ranges::none_of(outcome.taken, [&](const Decision& taken) {
             return taken.step.key() == wish.step.key() && taken.step.outcome == wish.step.outcome;
           });
  };
  if (outcome.exit_code == 0 && outcome.test_cases == 0 &&
      std::ranges::any_of(plan.given, was_missed)) {
    std::fputs("mpiexec: warning: a choice of --replay never came up; search again\n", stderr);
  }
  return outcome.exit_code;
}

/// pytest sets it to "FILE::NAME (call)" while a test runs.
constexpr const char* pytest_variable = "PYTEST_CURRENT_TEST";

/// "run.html" becomes "run-2-sums-n3.html", for the second job, if that is "sums" on 3 ranks.
std::string trace_of_case(const JobPlan& plan, const std::filesystem::path& whole, int number) {
  constexpr std::size_t longest_name = 80;
  std::string name = plan.test_reports ? "" : std::getenv(pytest_variable);
  name = name.substr(0, name.rfind(" ("));
  name.erase(0,
             name.find(':') != std::string::npos ? name.find_first_not_of(':', name.find(':')) : 0);
  for (const auto& [variable, value] : plan.environment) {
    if (variable == "MINIMPI_TEST_CASE") {  // See minimpi/test_job.hpp.
      name = value.substr(value.find(' ') + 1);
      name.erase(0, name.rfind('\n') + 1);
    }
  }
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return whole.parent_path() / text(whole.stem().string(), "-", number, "-",
                                    name.substr(0, longest_name), "-n", plan.ranks(),
                                    whole.extension().string());
}

/// The job of a unit test's case follows the flags of the job that runs the test program, unless it
/// asks to be explored itself.
void inherit(JobPlan& plan, const JobSettings& outer, int number) {
  const char* encoded = std::getenv(heritage_variable);
  const auto heritage =
      decode<JobPlan::Heritage>(encoded != nullptr ? encoded : "").value_or(JobPlan::Heritage{});
  plan.check = std::max(plan.check, outer.check);
  plan.checks_nan |= outer.checks_nan;
  plan.shares_allocations |= outer.shares_allocations;
  std::ranges::copy(heritage.ignored, std::back_inserter(plan.ignored));
  plan.prints_profile |= heritage.prints_profile;
  if (!heritage.trace_path.empty() && plan.trace_path.empty()) {
    plan.trace_path = trace_of_case(plan, heritage.trace_path, number);
  }
  plan.trace_mebibytes =
      heritage.trace_mebibytes > 0 ? heritage.trace_mebibytes : plan.trace_mebibytes;
  plan.search_limit = heritage.search_limit;
  plan.poll_limit = outer.scheduling == Scheduling::simulated ? plan.poll_limit : outer.poll_limit;
  plan.nodes = outer.nodes;
  if (outer.scheduling == Scheduling::wished) {
    plan.scheduling = outer.scheduling;
    plan.given = heritage.wishes;
    plan.explores_all = false;
    plan.seeds_to_explore = 0;
  } else if (outer.scheduling == Scheduling::seeded && !plan.explores_all) {
    plan.seed = outer.seed;
    plan.seeds_to_explore = 0;
  } else if (outer.scheduling == Scheduling::scripted) {
    plan.explores_all = true;
  }
  if (plan.explores_all && plan.test_reports && !plan.test_events) {
    throw Refusal(exit_bad_usage,
                  "--explore all needs a test program that was built with this release");
  }
}

int run_test_case(Front& front, JobPlan plan, const char* outer_job) {
  std::vector<std::string> place;
  boost::split(place, outer_job, boost::is_space());
  const std::string path = text("/proc/", place.at(0), "/fd/", place.at(1));
  const Segment outer(
      checked(open(path.c_str(), O_RDWR | O_CLOEXEC), "cannot reach the outer job"));
  Header& header = outer.header();
  inherit(plan, header.settings, static_cast<int>(++header.tools.test_cases));
  if (plan.explores()) {
    return run_many(front, plan);
  }
  plan.is_explored = plan.seed && header.tools.journal_place != 0;
  const Outcome outcome = front.run(plan);
  // It counts as a part of the outer job's execution.
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  header.tools.execution_hash =
      header.tools.execution_hash * odd_multiplier + outcome.execution_hash;
  if (plan.is_explored && outcome.has_failed_check) {
    Runs runs(front, plan);
    const auto explained = explain_failure(runs, outcome);
    runs.say(explained ? explained->lines : "");
  }
  return outcome.exit_code;
}

}  // namespace

int run_job(JobPlan plan) {
  Front front;
  const bool is_case = plan.test_reports || std::getenv(pytest_variable) != nullptr;
  if (const char* outer = std::getenv(job_variable); outer != nullptr && is_case) {
    return run_test_case(front, std::move(plan), outer);
  }
  return plan.explores() || !plan.scaling.empty() ? run_many(front, plan) : run_once(front, plan);
}

}  // namespace minimpi
