#include "command/options.hpp"

#include <climits>
#include <cstdio>

#include "command/parser.hpp"
#include "segment/layout.hpp"

namespace minimpi {
namespace {

void answer(Choices::Question question) {
  if (question == Choices::Question::version) {
    std::puts("mpiexec (minimpi) " MINIMPI_VERSION ", for MPI 5.0");
    return;
  }
  std::printf(
      "Usage: mpiexec [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM [ARGUMENT...]]...\n"
      "Runs the ranks of an MPI job on this machine.\n\n%s\n"
      "Ctrl-\\ prints where every rank is. See 'man mpiexec' for the flags of other launchers.\n",
      describe_flags().c_str());
}

/// Reads what stands between two colons. False if that only asked a question.
bool read_program(JobPlan& plan, const Words& words) {
  const ParsedProgram parsed = parse_program(words);
  Choices choices{plan};
  for (const auto& [flag, values, typed] : parsed.flags) {
    flag->apply(choices, values);
    if (choices.question != Choices::Question::none) {
      answer(choices.question);
      return false;
    }
    if (flag->is_replayed) {
      std::ranges::copy(typed, std::back_inserter(plan.replay_words));
    }
  }
  if (parsed.command.empty()) {
    throw Refusal(exit_bad_usage, "no program to run; try: mpiexec -n 4 ./program");
  }
  std::ranges::copy(parsed.typed_command, std::back_inserter(plan.replay_words));
  choices.program.words = parsed.command;
  choices.program.count = choices.ranks.value_or(choices.slots);
  plan.programs.push_back(std::move(choices.program));
  return true;
}

}  // namespace

std::optional<JobPlan> read_command_line(const Words& arguments) {
  JobPlan plan;
  if (arguments.size() == 2 && arguments[0] == adopt_flag) {
    plan.adopted_segment = whole_number(arguments[1], adopt_flag, 0, INT_MAX);
    return plan;
  }
  if (const char* limit = std::getenv("MPIEXEC_TIMEOUT"); limit != nullptr && *limit != '\0') {
    plan.timeout = time_limit(limit, "MPIEXEC_TIMEOUT");
  }
  for (auto start = arguments.begin();; ++start) {
    const auto colon = std::find(start, arguments.end(), ":");
    if (!read_program(plan, Words(std::exchange(start, colon), colon))) {
      return std::nullopt;
    }
    if (colon == arguments.end()) {
      break;
    }
    plan.replay_words.emplace_back(":");
  }
  if (plan.debugged_rank && plan.seeds_to_explore > 0) {
    throw Refusal(exit_bad_usage,
                  "--gdb cannot go with --explore; find a seed first, then use --gdb with --seed");
  }
  if (plan.ranks() > max_processes) {
    throw Refusal(exit_bad_usage, "the job has ", plan.ranks(), " ranks; the limit is ",
                  max_processes);
  }
  if (plan.debugged_rank >= process_at(plan.ranks())) {
    throw Refusal(exit_bad_usage, "--gdb is ", number_of(*plan.debugged_rank),
                  "; it must be a rank from 0 to ", plan.ranks() - 1);
  }
  return plan;
}

}  // namespace minimpi
