#include "explore/runs.hpp"

#include <unistd.h>

#include <cstdio>

namespace minimpi {
namespace {

constexpr const char* clear_line = "\r\033[K";

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_/.,:=+@%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) {
    return word;
  }
  std::string quoted = "'";
  for (const char letter : word) {
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return quoted + "'";
}

}  // namespace

void Run::show() const {
  copy_file(output, STDOUT_FILENO);
  copy_file(errors, STDERR_FILENO);
}

std::int64_t Runs::start(Variation variation) {
  begin(std::move(variation), std::nullopt);
  return started_;
}

void Runs::begin(Variation variation, const std::optional<std::string>& explanation) {
  JobPlan plan = plan_;
  plan.is_explored = true;
  plan.is_quiet = !explanation;
  plan.explanation = explanation.value_or("");
  variation.cut_at = deadline_ ? deadline_->time_since_epoch().count() : 0;
  if (plan.is_quiet) {
    plan.trace_path = plan.report_path = "";
    plan.prints_profile = false;
    plan.test_findings.reset();
    plan.test_reports = plan.test_reports ? std::optional(STDERR_FILENO) : std::nullopt;
  }
  Run run{++started_, {}, scratch_file(), scratch_file()};
  const KeptInput::Feed feed = input_.begin_run();
  const Descriptor& errors = is_same_file(STDOUT_FILENO, STDERR_FILENO) ? run.output : run.errors;
  const Redirection streams{feed.reader.number(), run.output.number(), errors.number()};
  const pid_t supervisor = plan.is_quiet ? front_.start_varied(plan, variation, streams)
                                         : front_.start(variation.of(plan), streams);
  running_.try_emplace(supervisor, Running{std::move(run), feed.feeder, std::move(variation)});
}

Run Runs::finish_any() {
  auto [supervisor, outcome] = front_.wait_for_any();
  Running ended = std::move(running_.extract(supervisor).mapped());
  KeptInput::end_run(ended.feeder);
  if (!outcome.has_run) {
    ended.run.show();
    throw NoStart{outcome.exit_code};
  }
  if (!outcome.warnings.empty() && outcome.exit_code == 0) {
    warnings_.insert(outcome.warnings.begin(), outcome.warnings.end());
    first_warned_ = first_warned_.value_or(ended.variation);
  }
  ended.run.outcome = std::move(outcome);
  return std::move(ended.run);
}

Run Runs::run(Variation variation) {
  start(std::move(variation));
  return finish_any();
}

void Runs::cancel_all() {
  front_.cancel_all();
  while (running() > 0) {
    finish_any();
  }
}

void Runs::show_failure(Variation variation, const Run& otherwise, const std::string& explanation) {
  if (interruption() == 0) {
    begin(std::move(variation), explanation);
  }
  const Run loud = running() > 0 ? finish_any() : Run{};
  say("");
  (loud.outcome.has_failed() && interruption() == 0 ? loud : otherwise).show();
}

void Runs::show_success(Variation variation) {
  // A case's framework counts the checks of one run.
  if (plan_.test_reports || plan_.records_calls() || !plan_.report_path.empty()) {
    begin(first_warned_.value_or(std::move(variation)), "");
    const Run loud = finish_any();
    if (plan_.test_reports || plan_.prints_profile) {
      say("");
      loud.show();
      for (const auto& [identity, prose] : loud.outcome.warnings) {
        warnings_.erase(identity);
      }
    }
  }
  for (const auto& [identity, prose] : warnings_) {
    say(prose);
  }
}

void Runs::show_progress(const std::function<std::string()>& words) {
  static const bool has_terminal = isatty(STDERR_FILENO) != 0;
  constexpr std::chrono::milliseconds interval{100};
  if (has_terminal && Clock::now() > progress_shown_at_ + interval) {
    progress_shown_at_ = Clock::now();
    has_progress_line_ = true;
    std::fputs(text(clear_line, "mpiexec: ", words()).c_str(), stderr);
  }
}

void Runs::say(const std::string& lines) {
  std::fputs(std::exchange(has_progress_line_, false) ? clear_line : "", stderr);
  if (lines.empty()) {
    return;
  }
  if (plan_.test_events) {
    // An event of rank 0 with two fields; see minimpi/test_job.hpp.
    const std::string end(1, '\0');
    write_all(*plan_.test_events, text("0", end, "2", end, "explored", end, lines, end));
  } else {
    write_all(plan_.test_reports.value_or(STDERR_FILENO), text("mpiexec: ", lines, "\n"));
  }
}

std::string Runs::replay_command(const std::string& flag) const {
  std::string command =
      text(shell_word(plan_.test_reports ? "mpiexec" : program_invocation_name), " ", flag);
  if (plan_.test_reports) {
    return text(command, " ", shell_word(plan_.programs[0].words[0]),
                "   # with a filter for this case");
  }
  for (const std::string& word : plan_.replay_words) {
    command += text(" ", shell_word(word));
  }
  return command;
}

}  // namespace minimpi
