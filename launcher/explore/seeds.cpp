#include <set>

#include "explore/explanation.hpp"
#include "explore/modes.hpp"

namespace minimpi {

int explore_seeds(Runs& runs) {
  const JobPlan& plan = runs.plan();
  const std::uint64_t first_seed = plan.seed.value_or(1);
  const auto began = Clock::now();
  std::set<std::uint64_t> executions;
  const auto seeded_with = [](std::uint64_t seed) { return Variation{Scheduling::seeded, seed}; };
  runs.set_deadline(plan.search_limit.deadline(began));
  int passed = 0;
  for (; passed < plan.seeds_to_explore && !plan.search_limit.is_met(passed, began); ++passed) {
    const Variation seeded = seeded_with(first_seed + passed);
    runs.show_progress([&] {
      return text("seed ", first_seed + passed, ", run ", passed + 1, " of ", plan.seeds_to_explore,
                  "; ", executions.size(), " distinct so far");
    });
    const Run run = runs.run(seeded);
    if (run.outcome.was_cut) {
      break;
    }
    if (!run.outcome.has_failed() && runs.interruption() == 0) {
      executions.insert(run.outcome.execution_hash);
      continue;
    }
    runs.set_deadline(std::nullopt);
    // The cases of a unit test explain themselves.
    const bool is_interrupted = runs.interruption() != 0;
    const auto explained =
        run.outcome.test_cases == 0 ? explain_failure(runs, run.outcome) : std::nullopt;
    const std::string explanation =
        text(explained ? explained->lines + "\n" : "", "to replay it:\n  ",
             runs.replay_command(text("--seed ", first_seed + passed)));
    run.outcome.test_cases == 0 ? runs.show_failure(seeded, run, explanation)
                                : (runs.say(""), run.show());
    runs.say(text("seed ", first_seed + passed, is_interrupted ? " was interrupted" : " failed",
                  ", after ", passed, " that passed", explained ? "\n" : "; ", explanation));
    return is_interrupted ? exit_code_of_signal(runs.interruption()) : run.outcome.exit_code;
  }
  runs.set_deadline(std::nullopt);
  if (passed == 0) {
    runs.say("incomplete: stopped by --explore-limit, before the first seed had ended");
    return exit_incomplete;
  }
  runs.show_success(seeded_with(first_seed + passed - 1));
  runs.say(text(counted(passed, "seed"), " passed, with ",
                counted(std::ssize(executions), "distinct execution"),
                passed < plan.seeds_to_explore ? "; stopped by --explore-limit" : ""));
  return 0;
}

}  // namespace minimpi
