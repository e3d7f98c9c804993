#include "options.hpp"

#include <array>
#include <boost/program_options/cmdline.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <climits>
#include <cstdio>
#include <numeric>
#include <sstream>

#include "hosts.hpp"
#include "segment/layout.hpp"
#include "words.hpp"

namespace minimpi {
namespace {

namespace po = boost::program_options;
using Words = std::vector<std::string>;

struct Flag {
  /// Its name, then other spellings. Each takes one dash or two.
  std::string_view names;
  /// A word for each value that follows it.
  std::string_view values;
  /// Null for a flag that --help leaves to the manual page.
  const char* help;

  [[nodiscard]] std::string name() const { return std::string(names.substr(0, names.find(' '))); }
};

constexpr auto flags = std::to_array<Flag>({
    {"np n c", "N", "start N ranks of the program (also -n)"},
    {"wdir wd", "DIR", "start the program in DIR"},
    {"env", "NAME VALUE", "set a variable for the program"},
    {"genv", "NAME VALUE", "set a variable for all programs (also -x NAME=VALUE)"},
    {"x", "NAME=VALUE", nullptr},
    {"check", "", "find mistakes in the use of MPI; with --check=strict, warnings are errors"},
    {"seed", "N", "run one rank at a time, and let this number decide every race"},
    {"explore", "N", "run with N seeds in turn, until one fails"},
    {"trace", "FILE", "write a timeline: FILE.html for a browser, or FILE.json for Perfetto"},
    {"profile", "", "print the time in each MPI call, and who waited for whom"},
    {"trace-limit", "MIB", "let --trace and --profile record this much (default: 256)"},
    {"timeout", "SECONDS", "end the job after this time, and say where each rank was"},
    {"gdb", "RANK", "run that rank under gdb, in this terminal"},
    {"tag-output prepend-rank l", "", "start each line of output with its rank"},
    {"output-dir output-filename", "DIR", "also keep each rank's output, in DIR/rank-N.log"},
    {"bind-to", "core|none", "keep each rank on one core, or leave it free (the default)"},
    {"host hosts H", "LIST", nullptr},
    {"hostfile machinefile f", "FILE", nullptr},
    {"ppn npernode perhost N", "N", nullptr},
    {"test-reports", "DESCRIPTOR", nullptr},
    {"help h", "", "print this"},
    {"version V", "", "print the version"},
    // These mean nothing on one machine, or are what happens anyway.
    {"oversubscribe allow-run-as-root use-hwthread-cpus genvall envall quiet q", "", nullptr},
    {"report-bindings display-map bynode byslot noprefix", "", nullptr},
    {"display map-by rank-by launcher bootstrap iface prefix genvlist envlist", "VALUE", nullptr},
    {"mca gmca omca prtemca pmixmca", "NAME VALUE", nullptr},
});

po::options_description describe_flags(bool is_for_help) {
  constexpr unsigned line_length = 100;
  po::options_description described("Options, with one dash or two", line_length);
  for (const Flag& flag : flags) {
    if (is_for_help && flag.help == nullptr) {
      continue;
    }
    const std::string name = flag.name();
    const char* help = is_for_help ? flag.help : "";
    if (!flag.values.empty()) {
      auto* values = po::value<Words>()->multitoken()->value_name(std::string(flag.values));
      described.add_options()(name.c_str(), values, help);
    } else if (name == "check" && !is_for_help) {
      described.add_options()(name.c_str(), po::value<std::string>()->implicit_value(""));
    } else {
      described.add_options()(name.c_str(), help);
    }
  }
  if (!is_for_help) {
    described.add_options()("program", po::value<Words>()->multitoken()->zero_tokens());
  }
  return described;
}

void print_help() {
  std::ostringstream options;
  options << describe_flags(true);
  std::printf(
      "Usage: mpiexec [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM [ARGUMENT...]]...\n"
      "Runs the ranks of an MPI job on this machine.\n\n%s\n"
      "Ctrl-\\ prints where every rank is. See 'man mpiexec' for the flags of other launchers.\n",
      options.str().c_str());
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

const Flag& find_flag(const std::string& name, const std::string& typed) {
  std::vector<std::pair<std::size_t, std::string>> near;
  for (const Flag& flag : flags) {
    for (const std::string& known : split(flag.names, " ")) {
      if (known == name) {
        return flag;
      }
      const bool is_shortened = name.size() > 2 && known.starts_with(name);
      near.emplace_back(is_shortened ? 1 : edit_distance(lower_case(name), known), known);
    }
  }
  const std::string nearest = std::ranges::min(near, {}, [](auto& n) { return n.first; }).second;
  throw Refusal(exit_bad_usage, "unknown option '", typed, "'; did you mean '",
                nearest.size() > 2 ? "--" : "-", nearest, "'? (see mpiexec --help)");
}

/// Takes one flag with its values, or else the program with all that follows it. Boost's own
/// styles would read the program's flags as ours, and -np as -n with the value "p".
std::vector<po::option> take_option(Words& words) {
  const Words all = words;
  const std::string& typed = all.front();
  const auto name_starts = typed.find_first_not_of('-');
  if (name_starts == 0 || name_starts == std::string::npos) {
    words.erase(words.begin(), words.begin() + (typed == "--" ? 1 : 0));
    po::option program("program", std::exchange(words, {}));
    program.original_tokens = all;
    return {program};
  }
  words.erase(words.begin());

  std::string name = typed.substr(name_starts);
  Words values;
  if (const auto equals = name.find('='); equals != std::string::npos) {
    values.push_back(name.substr(equals + 1));
    name.resize(equals);
  } else if (const auto digits = name.find_first_of("0123456789");
             name.substr(0, digits) == "n" || name.substr(0, digits) == "np") {
    values = split(name.substr(std::min(digits, name.size())), "");
    name = "n";
  }
  const Flag& flag = find_flag(name, typed);
  const std::size_t wanted = split(flag.values, " ").size();
  if (wanted == 0 && !values.empty() && name != "check") {
    throw Refusal(exit_bad_usage, "'", typed, "' takes no value");
  }
  // NAME=VALUE stands for two.
  while (values.size() < wanted && (values.empty() || values[0].find('=') == std::string::npos)) {
    if (words.empty()) {
      throw Refusal(exit_bad_usage, "'", typed, "' must be followed by ", flag.values);
    }
    values.push_back(words.front());
    words.erase(words.begin());
  }
  po::option option(flag.name(), values);
  option.original_tokens.assign(all.begin(), all.end() - std::ssize(words));
  return {option};
}

template <class Number>
Number whole_number(const std::string& value, const std::string& flag, Number least, Number most) {
  const auto number = parse_number<Number>(value);
  if (!number || *number < least || *number > most) {
    throw Refusal(exit_bad_usage, flag, " is '", value, "'; it must be a number from ", least,
                  " to the limit of ", most);
  }
  return *number;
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

CheckLevel check_level(const Words& values) {
  if (!values.empty() && lower_case(values[0]) != "strict") {
    throw Refusal(exit_bad_usage, "--check is '", values[0], "'; use --check or --check=strict");
  }
  return values.empty() ? CheckLevel::on : CheckLevel::strict;
}

std::string trace_path(const std::string& value) {
  const std::string name = lower_case(value);
  if (!name.ends_with(".html") && !name.ends_with(".htm") && !name.ends_with(".json")) {
    throw Refusal(exit_bad_usage, "--trace is '", value,
                  "'; it must be a file whose name ends in .html or .json");
  }
  return value;
}

bool binds_to_cores(const std::string& value) {
  const std::string unit = lower_case(value.substr(0, value.find(':')));
  const Words wider = split("none socket package numa board l1cache l2cache l3cache", " ");
  if (unit != "core" && unit != "hwthread" && std::ranges::count(wider, unit) == 0) {
    throw Refusal(exit_bad_usage, "--bind-to is '", value, "'; it must be core or none");
  }
  return std::ranges::count(wider, unit) == 0;
}

/// A name alone needs nothing, as ranks inherit every variable.
void add_variable(Environment& environment, const Words& values) {
  const std::string setting = join(values, "=");
  const auto equals = setting.find('=');
  if (equals == 0) {
    throw Refusal(exit_bad_usage, "the variable in '", setting, "' has no name");
  }
  if (equals != std::string::npos) {
    environment.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
  }
}

void set_for_job(JobPlan& plan, const std::string& name, const Words& values) {
  if (name == "genv" || name == "x") {
    add_variable(plan.environment, values);
  } else if (name == "check") {
    plan.check = check_level(values);
  } else if (name == "seed") {
    plan.seed = whole_number<std::uint64_t>(values[0], "--seed", 0, UINT64_MAX);
  } else if (name == "explore") {
    plan.seeds_to_explore = whole_number(values[0], "--explore", 1, INT_MAX);
  } else if (name == "trace") {
    plan.trace_path = trace_path(values[0]);
  } else if (name == "profile") {
    plan.prints_profile = true;
  } else if (name == "trace-limit") {
    constexpr int most_mebibytes = 16384;
    plan.trace_mebibytes = whole_number(values[0], "--trace-limit", 1, most_mebibytes);
  } else if (name == "test-reports") {
    plan.test_reports = whole_number(values[0], "--test-reports", 0, INT_MAX);
  } else if (name == "timeout") {
    plan.timeout = time_limit(values[0], "--timeout");
  } else if (name == "gdb") {
    plan.debugged_rank = whole_number(values[0], "--gdb", 0, max_processes - 1);
  } else if (name == "tag-output") {
    plan.tags_output = true;
  } else if (name == "output-dir") {
    plan.output_directory = values[0];
  } else if (name == "bind-to") {
    plan.binds_to_cores = binds_to_cores(values[0]);
  }
}

/// Reads what stands between two colons. False if that asked only for a text.
bool read_program(JobPlan& plan, const Words& words) {
  Program program;
  std::optional<int> count;
  int slots = 1;
  const po::options_description described = describe_flags(false);
  const po::parsed_options parsed =
      po::command_line_parser(words).options(described).extra_style_parser(take_option).run();
  for (const po::option& option : parsed.options) {
    const std::string& name = option.string_key;
    const Words& values = option.value;
    if (name == "help") {
      print_help();
      return false;
    }
    if (name == "version") {
      std::puts("mpiexec (minimpi) " MINIMPI_VERSION ", for MPI 5.0");
      return false;
    }
    if (name != "seed" && name != "explore") {
      std::ranges::copy(option.original_tokens, std::back_inserter(plan.replay_words));
    }
    if (name == "program") {
      program.words = values;
    } else if (name == "np") {
      count = whole_number(values[0], "the number of ranks", 1, max_processes);
    } else if (name == "ppn") {
      slots = whole_number(values[0], "the number of ranks", 1, max_processes);
    } else if (name == "host") {
      slots = std::max(slots, slots_in_host_list(values[0]));
    } else if (name == "hostfile") {
      slots = std::max(slots, slots_in_host_file(values[0]));
    } else if (name == "wdir") {
      program.directory = values[0];
    } else if (name == "env") {
      add_variable(program.environment, values);
    } else {
      set_for_job(plan, name, values);
    }
  }
  if (program.words.empty()) {
    throw Refusal(exit_bad_usage, "no program to run; try: mpiexec -n 4 ./program");
  }
  program.count = count.value_or(slots);
  plan.programs.push_back(std::move(program));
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
  if (plan.debugged_rank >= plan.ranks()) {
    throw Refusal(exit_bad_usage, "--gdb is ", *plan.debugged_rank,
                  "; it must be a rank from 0 to ", plan.ranks() - 1);
  }
  return plan;
}

}  // namespace minimpi
