#include "command/flags.hpp"

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <climits>

#include "command/ignore_rules.hpp"
#include "command/quantities.hpp"
#include "job/replay.hpp"
#include "segment/layout.hpp"

namespace minimpi {
namespace {

constexpr int most_trace_mebibytes = 16384;

int number_of_ranks(const std::string& value) {
  return whole_number(value, "the number of ranks", 1, max_processes);
}

CheckLevel check_level(const Words& values) {
  if (!values.empty() && !boost::iequals(values[0], "strict")) {
    throw Refusal(exit_bad_usage, "--check is '", values[0], "'; use --check or --check=strict");
  }
  return values.empty() ? CheckLevel::on : CheckLevel::strict;
}

std::string trace_path(const std::string& value) {
  const std::string name = boost::to_lower_copy(value);
  if (!name.ends_with(".html") && !name.ends_with(".htm") && !name.ends_with(".json")) {
    throw Refusal(exit_bad_usage, "--trace is '", value,
                  "'; it must be a file whose name ends in .html or .json");
  }
  return value;
}

/// If the value was forgotten, the program stands in its place, and must not be overwritten.
std::string report_path(const std::string& value) {
  if (!boost::iends_with(value, ".sarif") && !boost::iends_with(value, ".json")) {
    throw Refusal(exit_bad_usage, "--report is '", value,
                  "'; it must be a file whose name ends in .sarif or .json");
  }
  return value;
}

void explore(Choices& to, const Words& values) {
  to.plan.explores_all = boost::iequals(values[0], "all");
  const auto seeds = parse_number<int>(values[0]);
  if (!to.plan.explores_all && !(seeds > 0)) {
    throw Refusal(exit_bad_usage, "--explore is '", values[0],
                  "'; it must be 'all', or a number from 1 to the limit of ", INT_MAX);
  }
  to.plan.seeds_to_explore = seeds.value_or(0);
}

void schedule(JobPlan& plan, Scheduling scheduling) {
  if (plan.scheduling != Scheduling::none && plan.scheduling != scheduling) {
    throw Refusal(exit_bad_usage, "--replay cannot go with --simulate or --scaling");
  }
  plan.scheduling = scheduling;
}

void debug_ranks(Choices& to, const Words& values) {
  to.plan.debugs_all |= boost::iequals(values[0], "all");
  Words runs;
  boost::split(runs, values[0], boost::is_any_of(","));
  for (const std::string& run : boost::iequals(values[0], "all") ? Words{} : runs) {
    const auto rank_in = [](const std::string& word) {
      return whole_number(boost::trim_copy(word), "--gdb", 0, max_processes - 1);
    };
    const auto dash = run.find('-', 1);
    const int first = rank_in(run.substr(0, dash));
    const int last = dash != std::string::npos ? rank_in(run.substr(dash + 1)) : first;
    if (last < first) {
      throw Refusal(exit_bad_usage, "--gdb has the range '", run, "'; it must ascend");
    }
    for (int rank = first; rank <= last; ++rank) {
      to.plan.debugged_ranks.insert(process_at(rank));
    }
  }
}

bool binds_to_cores(const std::string& value) {
  const std::string unit = boost::to_lower_copy(value.substr(0, value.find(':')));
  static constexpr std::array wider{"none",  "socket",  "package", "numa",
                                    "board", "l1cache", "l2cache", "l3cache"};
  if (unit != "core" && unit != "hwthread" && std::ranges::count(wider, unit) == 0) {
    throw Refusal(exit_bad_usage, "--bind-to is '", value, "'; it must be core or none");
  }
  return std::ranges::count(wider, unit) == 0;
}

/// A name alone needs nothing, as ranks inherit every variable.
void add_variable(Environment& environment, const Words& values) {
  const std::string setting = boost::join(values, "=");
  const auto equals = setting.find('=');
  if (equals == 0) {
    throw Refusal(exit_bad_usage, "the variable in '", setting, "' has no name");
  }
  if (equals != std::string::npos) {
    environment.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
  }
}

/// The first program to name a variable sets it for the job, and a later one for itself.
void export_variable(Choices& to, const Words& values) {
  const std::string name = values[0].substr(0, values[0].find('='));
  const auto earlier = std::span(to.plan.environment).first(to.earlier_variables);
  const bool is_again =
      std::ranges::any_of(earlier, [&](const auto& variable) { return variable.first == name; });
  const char* inherited = name == values[0] ? std::getenv(name.c_str()) : nullptr;
  add_variable(is_again ? to.overrides : to.plan.environment,
               inherited != nullptr ? Words{name, inherited} : values);
}

std::optional<ProcessIndex> reading_rank(const std::string& value) {
  if (boost::iequals(value, "none")) {
    return std::nullopt;
  }
  const int rank = parse_number<int>(value).value_or(-1);
  if (rank < 0 || rank >= max_processes) {
    throw Refusal(exit_bad_usage, "--stdin is '", value, "'; it must be one rank, or none");
  }
  return process_at(rank);
}

void set_initial_errhandler(Choices& to, const Words& values) {
  std::string name = boost::to_lower_copy(values[0]);
  // Open MPI's short names.
  name = name == "fatal"                       ? "mpi_errors_are_fatal"
         : name == "abort" || name == "return" ? "mpi_errors_" + name
                                               : name;
  if (std::ranges::count(errhandler_names, name) == 0) {
    throw Refusal(exit_bad_usage, "--initial-errhandler is '", values[0],
                  "'; it must be mpi_errors_are_fatal, mpi_errors_abort or mpi_errors_return");
  }
  to.program.environment.emplace_back(errhandler_variable, name);
}

/// Of a list and a file, the larger counts.
void add_hosts(Choices& to, const Slots& slots) {
  Slots& all = to.host_slots ? *to.host_slots : to.host_slots.emplace();
  all.count = std::max(all.count, slots.count);
  std::ranges::copy(slots.doubts, std::back_inserter(all.doubts));
}

/// Other mappings only place the ranks.
void map_by(Choices& to, const Words& values) {
  if (boost::istarts_with(values[0], "ppr")) {
    to.mapped_slots = slots_in_mapping(values[0]);
  }
}

void ignore(Choices& /*to*/, const Words& /*values*/) {}

constexpr bool for_program = true;

constexpr auto flags = std::to_array<Flag>({
    {"np n c", "N", "start N ranks of the program (also -n)",
     [](Choices& to, const Words& values) { to.ranks = number_of_ranks(values[0]); }, for_program},
    {"wdir wd", "DIR", "start the program in DIR",
     [](Choices& to, const Words& values) { to.program.directory = values[0]; }, for_program},
    {"env", "NAME VALUE", "set a variable for the program",
     [](Choices& to, const Words& values) { add_variable(to.program.environment, values); }, for_program},
    {"genv", "NAME VALUE", "set a variable for all programs (also -x NAME=VALUE)",
     [](Choices& to, const Words& values) { add_variable(to.plan.environment, values); }},
    {"x", "NAME=VALUE", nullptr, export_variable},
    {"configfile app", "FILE", "run the programs in FILE, one on each line with its options",
     [](Choices& to, const Words& values) { to.job_file = values[0]; }},
    {"stdin", "RANK|none", "give standard input to that rank (default: 0)",
     [](Choices& to, const Words& values) { to.plan.reading_rank = reading_rank(values[0]); }},
    {"initial-errhandler mpi_initial_errhandler", "NAME", "start with mpi_errors_return or mpi_errors_abort as the error handler",
     set_initial_errhandler, for_program},
    {.names = "check",
     .values = "",
     .help = "find mistakes in the use of MPI; with --check=strict, warnings are errors",
     .apply = [](Choices& to, const Words& values) { to.plan.check = check_level(values); },
     .has_optional_value = true},
    {"check-nan", "", "report the first NaN that a rank brings into a reduction",
     [](Choices& to, const Words& /*values*/) { to.plan.checks_nan = true; }},
    {"ignore", "KIND[:PATTERN]", "drop the findings of a kind, or those in a file, function or library",
     [](Choices& to, const Words& values) { to.plan.ignored.push_back(read_ignore_rule(values[0])); }},
    {"ignore-file", "FILE", "the same, for each line of FILE",
     [](Choices& to, const Words& values) {
       std::ranges::copy(read_ignore_file(values[0]), std::back_inserter(to.plan.ignored));
     }},
    {"report", "FILE.sarif", "also write what went wrong as SARIF, for CI",
     [](Choices& to, const Words& values) { to.plan.report_path = report_path(values[0]); }},
    {.names = "seed",
     .values = "N",
     .help = "run one rank at a time, and let this number decide every race",
     .apply =
         [](Choices& to, const Words& values) {
           to.plan.seed = whole_number<std::uint64_t>(values[0], "--seed", 0, UINT64_MAX);
         },
     .is_replayed = false},
    {.names = "explore",
     .values = "N|all",
     .help = "run with N seeds in turn, or try every outcome, until one fails",
     .apply = explore,
     .is_replayed = false},
    {.names = "explore-limit",
     .values = "RUNS|TIME",
     .help = "stop exploring after so many runs, or a time such as 30s",
     .apply = [](Choices& to, const Words& values) { to.plan.search_limit = read_search_limit(values[0]); },
     .is_replayed = false},
    {"explore-polls", "N", "let a poll that could succeed fail N times in a row (default: 8)",
     [](Choices& to, const Words& values) { to.plan.poll_limit = whole_number(values[0], "--explore-polls", 0, 1'000'000); }},
    {.names = "replay",
     .values = "CHOICES",
     .help = "repeat a run that --explore all has found",
     .apply = [](Choices& to, const Words& values) {
       schedule(to.plan, Scheduling::wished);
       to.plan.given = read_wishes(values[0]);
     },
     .is_replayed = false},
    {"simulate", "", "run in simulated time, as if each rank had a core",
     [](Choices& to, const Words& /*values*/) { schedule(to.plan, Scheduling::simulated); }},
    {"nodes", "N", "deal the ranks in blocks over N pretended nodes",
     [](Choices& to, const Words& values) { to.plan.nodes = whole_number(values[0], "--nodes", 1, max_processes); }},
    {"network", "LATENCY,BANDWIDTH", "simulate this network (default: 2us,10GB/s between nodes)",
     [](Choices& to, const Words& values) {
       to.plan.between_nodes = read_network(values[0]);
       to.plan.has_own_network = true;
     }},
    {"scaling", "1,2,4,...,N", "simulate each number of ranks, and print the speed-ups",
     [](Choices& to, const Words& values) {
       schedule(to.plan, Scheduling::simulated);
       to.plan.scaling = read_rank_counts(values[0]);
     }},
    {"trace", "FILE", "write a timeline: FILE.html for a browser, or FILE.json for Perfetto",
     [](Choices& to, const Words& values) { to.plan.trace_path = trace_path(values[0]); }},
    {"profile", "", "print the time in each MPI call, and who waited for whom",
     [](Choices& to, const Words& /*values*/) { to.plan.prints_profile = true; }},
    {"trace-limit", "MIB", "let --trace and --profile record this much (default: 256)",
     [](Choices& to, const Words& values) {
       to.plan.trace_mebibytes = whole_number(values[0], "--trace-limit", 1, most_trace_mebibytes);
     }},
    {"timeout", "SECONDS", "end the job after this time, and say where each rank was",
     [](Choices& to, const Words& values) {
       to.plan.timeout = time_limit(values[0], "--timeout");
     }},
    {"gdb", "RANKS|all", "debug those ranks, such as 0,2-3, with one gdb in this terminal", debug_ranks},
    // An editor passes these two to what it takes for gdb.
    {"interpreter", "NAME", nullptr,
     [](Choices& to, const Words& values) { to.plan.gdb_interpreter = values[0]; }},
    {"tty", "FILE", nullptr,
     [](Choices& to, const Words& values) { to.plan.gdb_terminal = values[0]; }},
    {"tag-output prepend-rank l", "", "start each line of output with its rank",
     [](Choices& to, const Words& /*values*/) { to.plan.tags_output = true; }},
    {"output-dir output-filename", "DIR", "also keep each rank's output, in DIR/rank-N.log",
     [](Choices& to, const Words& values) { to.plan.output_directory = values[0]; }},
    {"shared-heap", "", "put long allocations where other ranks can read them without a copy",
     [](Choices& to, const Words& /*values*/) { to.plan.shares_allocations = true; }},
    {"bind-to", "core|none", "keep each rank on one core, or leave it free (the default)",
     [](Choices& to, const Words& values) { to.plan.binds_to_cores = binds_to_cores(values[0]); }},
    {"host hosts H", "LIST", nullptr,
     [](Choices& to, const Words& values) {
       add_hosts(to, slots_in_host_list(values[0]));
     }, for_program},
    {"hostfile machinefile f", "FILE", nullptr,
     [](Choices& to, const Words& values) {
       add_hosts(to, slots_in_host_file(values[0]));
     }, for_program},
    {"ppn npernode perhost N", "N", nullptr,
     [](Choices& to, const Words& values) { to.mapped_slots = Slots{number_of_ranks(values[0])}; }, for_program},
    {"map-by", "VALUE", nullptr, map_by, for_program},
    {"test-reports", "DESCRIPTOR", nullptr,
     [](Choices& to,
        const Words&
            values) { to.plan.test_reports = whole_number(values[0], "--test-reports", 0, INT_MAX); }},
    {"test-findings", "DESCRIPTOR", nullptr, [](Choices& to, const Words& values) { to.plan.test_findings = whole_number(values[0], "--test-findings", 0, INT_MAX); }},
    {"test-events", "DESCRIPTOR", nullptr,
     [](Choices& to, const Words& values) { to.plan.test_events = whole_number(values[0], "--test-events", 0, INT_MAX); }},
    {"help h", "", "print this",
     [](Choices& to, const Words& /*values*/) { to.question = Choices::Question::help; }},
    {"version V", "", "print the version",
     [](Choices& to, const Words& /*values*/) { to.question = Choices::Question::version; }},
    // These mean nothing on one machine, or are what happens anyway.
    {"oversubscribe allow-run-as-root use-hwthread-cpus genvall envall quiet q", "", nullptr,
     ignore},
    {"report-bindings display-map bynode byslot noprefix", "", nullptr, ignore},
    {"display rank-by launcher bootstrap iface prefix genvlist envlist", "VALUE", nullptr,
     ignore},
    {"mca gmca omca prtemca pmixmca", "NAME VALUE", nullptr, ignore},
});

}  // namespace

std::span<const Flag> all_flags() {
  return flags;
}

std::optional<Clock::duration> time_limit(const std::string& value, const char* source) {
  constexpr int most = 1'000'000'000;
  const double seconds = parse_number<double>(value).value_or(-1);
  if (!(seconds >= 0 && seconds <= most)) {
    throw Refusal(exit_bad_usage, source, " is '", value,
                  "'; it must be a number of seconds up to ", most, ", or 0 for no limit");
  }
  const auto limit = std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
  return seconds > 0 ? std::optional(limit) : std::nullopt;
}

}  // namespace minimpi
