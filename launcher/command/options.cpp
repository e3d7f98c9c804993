#include "command/options.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "base/encoding.hpp"
#include "command/job_file.hpp"
#include "command/parser.hpp"
#include "run/executable.hpp"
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

/// A doubt is refused where the number of ranks depends on it, and is a warning elsewhere.
int count_ranks(const Choices& choices) {
  std::optional<int> count = choices.ranks;
  for (const std::optional<Slots>& slots : {choices.mapped_slots, choices.host_slots}) {
    if (!slots) {
      continue;
    }
    for (const std::string& doubt : slots->doubts) {
      if (!count) {
        throw Refusal(exit_bad_usage, doubt, "; or give the number of ranks with -n");
      }
      if (std::ranges::count(choices.plan.warnings, doubt) == 0) {
        choices.plan.warnings.push_back(doubt);
      }
    }
    count = count.value_or(slots->count);
  }
  return count.value_or(1);
}

/// In "--check strict", the second word names the program. That is seldom what was meant.
void refuse_parted_value(const ParsedProgram& parsed, const std::string& directory) {
  if (!parsed.flags.empty() && parsed.flags.back().flag->has_optional_value &&
      parsed.flags.back().values.empty() && boost::iequals(parsed.typed_command[0], "strict")) {
    try {
      find_executable(parsed.command[0], directory);
    } catch (const Refusal&) {
      throw Refusal(exit_bad_usage, "there is no program '", parsed.command[0],
                    "'; did you mean --check=strict?");
    }
  }
}

void add_program(const Choices& choices, const ParsedProgram& parsed) {
  if (parsed.command.empty()) {
    throw Refusal(exit_bad_usage, "no program to run; try: mpiexec -n 4 ./program");
  }
  refuse_parted_value(parsed, choices.program.directory);
  Program program = choices.program;
  program.words = parsed.command;
  program.count = count_ranks(choices);
  program.environment.insert(program.environment.begin(), choices.overrides.begin(),
                             choices.overrides.end());
  choices.plan.programs.push_back(std::move(program));
}

std::vector<Words> split_at_colons(const Words& words) {
  std::vector<Words> parts(1);
  for (const std::string& word : words) {
    if (word == ":") {
      parts.emplace_back();
    } else {
      parts.back().push_back(word);
    }
  }
  return parts;
}

/// The flags on the command line, in `choices`, hold unless the line gives others.
void add_from_job_file(Choices choices, const Words& words) {
  const ParsedProgram parsed = parse_program(words);
  choices.earlier_variables = choices.plan.environment.size();
  bool needs_program = !parsed.command.empty();
  for (const auto& [flag, values, typed] : parsed.flags) {
    flag->apply(choices, values);
    if (choices.job_file || choices.question != Choices::Question::none || !flag->is_replayed) {
      throw Refusal(exit_bad_usage, "'", typed[0], "' belongs on the command line");
    }
    needs_program |= flag->is_for_program;
  }
  if (needs_program) {
    add_program(choices, parsed);
  }
}

void add_job_file(Choices& choices, const std::string& path) {
  const std::size_t before = choices.plan.programs.size();
  for (const JobLine& line : read_job_file(path)) {
    try {
      for (const Words& words : split_at_colons(line.words)) {
        add_from_job_file(choices, words);
      }
    } catch (const Refusal& refusal) {
      throw Refusal(refusal.exit_code(), path, ":", line.number, ": ", refusal.what());
    }
  }
  if (choices.plan.programs.size() == before) {
    throw Refusal(exit_bad_usage, "the job file '", path, "' names no program");
  }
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
  std::ranges::copy(parsed.typed_command, std::back_inserter(plan.replay_words));
  if (const auto path = std::exchange(choices.job_file, std::nullopt); !path) {
    add_program(choices, parsed);
  } else if (parsed.command.empty()) {
    add_job_file(choices, *path);
  } else {
    throw Refusal(exit_bad_usage, "the job file names the programs, so '", parsed.command[0],
                  "' cannot follow it");
  }
  return true;
}

/// For a launcher that another program starts, such as pytest. They are for this job alone.
Words with_flags_of_variable(const Words& arguments) {
  constexpr const char* variable = "MINIMPI_FLAGS";
  const char* flags = std::getenv(variable);
  std::istringstream stream(flags != nullptr ? flags : "");
  Words words{std::istream_iterator<std::string>(stream), {}};
  unsetenv(variable);
  if (const Words rest = parse_program(words).command; !rest.empty()) {
    throw Refusal(exit_bad_usage, variable, " has '", rest[0], "', which is no flag");
  }
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

void check_scheduling(const JobPlan& plan) {
  const auto refuse_if = [](bool is_wrong, const auto&... words) {
    if (is_wrong) {
      throw Refusal(exit_bad_usage, words...);
    }
  };
  refuse_if(plan.is_debugged() && (plan.explores() || !plan.scaling.empty()),
            "--gdb cannot go with --explore or --scaling; find a run first, then use --gdb with "
            "--seed or --replay");
  refuse_if(plan.scheduling != Scheduling::none && (plan.seed || plan.explores()),
            plan.is_simulated() ? "--simulate" : "--replay",
            " cannot go with --seed or --explore, which decide the same things");
  refuse_if(plan.explores_all && plan.seed,
            "--explore all cannot go with --seed, as it tries every outcome");
  refuse_if(plan.explores_all && plan.ranks() > most_searched_processes, "the job has ",
            plan.ranks(), " ranks; the limit of --explore all is ", most_searched_processes);
  refuse_if(!plan.explores() && plan.search_limit.runs + plan.search_limit.milliseconds > 0,
            "--explore-limit needs --explore");
  refuse_if(plan.has_own_network && !plan.is_simulated(),
            "--network needs --simulate or --scaling");
  refuse_if(!plan.scaling.empty() && plan.ranks() > 1,
            "--scaling gives the numbers of ranks itself, for one program; leave out -n");
  refuse_if(plan.scaling.empty() && plan.nodes > plan.ranks(), "--nodes is ", plan.nodes,
            ", but the job has only ", counted(plan.ranks(), "rank"));
}

void check_rank(const JobPlan& plan, std::optional<ProcessIndex> rank, const char* flag) {
  if (rank && *rank >= process_at(plan.ranks())) {
    throw Refusal(exit_bad_usage, flag, " is ", number_of(*rank), "; it must be a rank from 0 to ",
                  plan.ranks() - 1);
  }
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
  for (const Words& words : split_at_colons(with_flags_of_variable(arguments))) {
    if (!plan.programs.empty()) {
      plan.replay_words.emplace_back(":");
    }
    if (!read_program(plan, words)) {
      return std::nullopt;
    }
  }
  for (int rank = 0; plan.debugs_all && rank < std::min(plan.ranks(), max_processes); ++rank) {
    plan.debugged_ranks.insert(process_at(rank));
  }
  if (!plan.is_debugged() && !(plan.gdb_interpreter + plan.gdb_terminal).empty()) {
    throw Refusal(exit_bad_usage, "--interpreter and --tty are for gdb; add --gdb all");
  }
  check_scheduling(plan);
  if (!plan.test_reports &&
      (!plan.ignored.empty() || plan.is_scheduled() || plan.explores() || plan.records_calls())) {
    // A case may run in another folder.
    const std::string trace =
        plan.trace_path.empty() ? "" : std::filesystem::absolute(plan.trace_path);
    plan.environment.emplace_back(
        heritage_variable,
        encode(JobPlan::Heritage{plan.ignored, plan.given, plan.search_limit, trace,
                                 plan.prints_profile, plan.trace_mebibytes}));
  }
  if (plan.ranks() > max_processes) {
    throw Refusal(exit_bad_usage, "the job has ", plan.ranks(), " ranks; the limit is ",
                  max_processes);
  }
  for (const ProcessIndex rank : plan.debugged_ranks) {
    check_rank(plan, rank, "--gdb");
  }
  check_rank(plan, plan.reading_rank, "--stdin");
  if (plan.is_debugged() && plan.reading_rank &&
      !plan.debugged_ranks.contains(*plan.reading_rank)) {
    if (plan.reading_rank != process_at(0)) {
      throw Refusal(exit_bad_usage,
                    "--stdin cannot go with --gdb, unless it names a debugged rank");
    }
    plan.reading_rank = *plan.debugged_ranks.begin();
  }
  if (!plan.gdb_interpreter.empty()) {
    plan.reading_rank.reset();  // Our input is the editor's commands.
  }
  return plan;
}

}  // namespace minimpi
