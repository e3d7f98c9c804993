#include "run/explore.hpp"

#include <unistd.h>

#include <cstdio>
#include <set>

#include "run/kept_input.hpp"

namespace minimpi {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_/.,:=+@%").find(letter) != std::string_view::npos;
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

std::string replay_command(const JobPlan& plan) {
  std::string command = text(shell_word(program_invocation_name), " --seed ", *plan.seed);
  for (const std::string& word : plan.replay_words) {
    command += text(" ", shell_word(word));
  }
  return command;
}

}  // namespace

int explore(JobPlan plan, const JobRunner& run) {
  KeptInput input;
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  const bool is_merged = is_same_file(STDOUT_FILENO, STDERR_FILENO);
  const std::uint64_t first_seed = plan.seed.value_or(1);
  std::set<std::uint64_t> executions;
  for (int passed = 0; passed < plan.seeds_to_explore; ++passed) {
    plan.seed = first_seed + passed;
    if (shows_progress) {
      std::fputs(text("mpiexec: seed ", *plan.seed, ", run ", passed + 1, " of ",
                      plan.seeds_to_explore, "; ", executions.size(), " distinct so far")
                     .c_str(),
                 stderr);
    }
    const Descriptor output = scratch_file();
    const Descriptor errors = scratch_file();
    const Outcome outcome =
        run(plan, {input.begin_run(), output.number(), (is_merged ? output : errors).number()});
    std::fputs(shows_progress ? "\r\033[K" : "", stderr);
    input.end_run();
    if (outcome.exit_code != 0 || outcome.interruption != 0) {
      copy_file(output, STDOUT_FILENO);
      copy_file(errors, STDERR_FILENO);
      if (!outcome.has_run) {
        return outcome.exit_code;
      }
      throw Refusal(
          outcome.interruption != 0 ? exit_code_of_signal(outcome.interruption) : outcome.exit_code,
          "seed ", *plan.seed, outcome.interruption != 0 ? " was interrupted" : " failed",
          ", after ", passed, " that passed; to replay it:\n  ", replay_command(plan));
    }
    executions.insert(outcome.execution_hash);
  }
  std::fprintf(stderr, "mpiexec: %s passed, with %s\n",
               counted(plan.seeds_to_explore, "seed").c_str(),
               counted(std::ssize(executions), "distinct execution").c_str());
  return 0;
}

}  // namespace minimpi
