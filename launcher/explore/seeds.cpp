#include <set>

#include "explore/explanation.hpp"
#include "explore/modes.hpp"

namespace minimpi {

int explore_seeds(Runs& runs) {
  const JobPlan& plan = runs.plan();
  const std::uint64_t first_seed = plan.seed.value_or(1);
  const auto began = Clock::now();
  std::set<std::uint64_t> executions;
  int passed = 0;
  for (; passed < plan.seeds_to_explore && !plan.search_limit.is_met(passed, Clock::now() - began);
       ++passed) {
    const Variation seeded{.seed = first_seed + passed};
    runs.show_progress([&] {
      return text("seed ", first_seed + passed, ", run ", passed + 1, " of ", plan.seeds_to_explore,
                  "; ", executions.size(), " distinct so far");
    });
    const Run run = runs.run(seeded);
    if (!run.outcome.has_failed() && runs.interruption() == 0) {
      executions.insert(run.outcome.execution_hash);
      continue;
    }
    // The cases of a unit test explain themselves.
    const bool is_interrupted = runs.interruption() != 0;
    const auto explained =
        run.outcome.test_cases == 0 ? explain_failure(runs, run.outcome) : std::nullopt;
    run.outcome.test_cases == 0 ? runs.show_failure(seeded, run) : (runs.say(""), run.show());
    runs.say(text("seed ", first_seed + passed, is_interrupted ? " was interrupted" : " failed",
                  ", after ", passed, " that passed",
                  explained ? text("\n", explained->lines, "\n") : "; ", "to replay it:\n  ",
                  runs.replay_command(text("--seed ", first_seed + passed))));
    return is_interrupted ? exit_code_of_signal(runs.interruption()) : run.outcome.exit_code;
  }
  runs.show_success({.seed = first_seed + passed - 1});
  runs.say(text(counted(passed, "seed"), " passed, with ",
                counted(std::ssize(executions), "distinct execution")));
  return 0;
}

}  // namespace minimpi
