#include "run/settings.hpp"

#include <unistd.h>

#include <climits>

namespace minimpi {
namespace {

bool drops_all_buffering(const IgnoreRule& rule) {
  return rule.kind == FindingKind::buffering && rule.pattern.empty();
}

bool is_under_memcheck(const Program& program) {
  return program.words[0].ends_with("valgrind") &&
         std::ranges::none_of(program.words, [](const std::string& word) {
           return word.starts_with("--tool=") && word != "--tool=memcheck";
         });
}

bool is_told(const Decision& given) {
  return given.step.is_told;
}

}  // namespace

JobSettings settings_for(const JobPlan& plan) {
  const bool ignores_buffering = std::ranges::any_of(plan.ignored, drops_all_buffering);
  // Without nodes, a network of the user's own joins all ranks.
  const bool is_all_network = plan.nodes == 0 && plan.has_own_network;
  return {.launcher = getpid(),
          .first_ranks = plan.ranks(),
          .cores = usable_cores(),
          .check = plan.check,
          .checks_nan = plan.checks_nan,
          .has_valgrind = std::ranges::any_of(plan.programs, is_under_memcheck),
          .is_seeded = plan.is_scheduled(),
          .scheduling = plan.seed ? Scheduling::seeded : plan.scheduling,
          .seed = plan.seed.value_or(0),
          .poll_limit = plan.is_simulated() ? INT_MAX : plan.poll_limit,
          .orders_output = plan.orders_output(),
          .notes_callers = plan.check != CheckLevel::off || !plan.ignored.empty() ||
                           plan.records_calls() || plan.orders_output() ||
                           std::ranges::any_of(plan.given, is_told) || plan.is_debugged() ||
                           plan.checks_nan,
          .nodes = std::min(plan.nodes, plan.ranks()),
          .within_node = is_all_network ? plan.between_nodes : plan.within_node,
          .between_nodes = plan.between_nodes,
          // Without a scheduler the trials stay, so that the summary can count them.
          .keeps_buffering = plan.is_scheduled() && ignores_buffering,
          .shares_allocations = plan.shares_allocations,
          .is_debugged = plan.is_debugged()};
}

}  // namespace minimpi
