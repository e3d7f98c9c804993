// What all test frameworks share. For each MPI case, the test program has mpiexec start
// copies of itself as the ranks. They run only that case, and append what happens to a file that
// the first program then reads. C++14 is enough for these headers.
#pragma once

#include <fcntl.h>
#include <mpi.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace minimpi {

/// What may follow a case's name: a number of ranks, or one of those below.
struct TestSetting {
  enum class Kind { ranks, error, deadlock, threads, check, seeds, search, time };

  constexpr TestSetting(int number, Kind what = Kind::ranks) : value(number), kind(what) {}

  int value;
  Kind kind;
};

/// The case passes only if a call ends the job with an error of this class.
constexpr TestSetting expect_error(int error_class) {
  return {error_class, TestSetting::Kind::error};
}

/// The case passes only if its ranks deadlock.
constexpr TestSetting expect_deadlock{1, TestSetting::Kind::deadlock};

/// The ranks start with MPI_THREAD_MULTIPLE.
constexpr TestSetting thread_multiple{MPI_THREAD_MULTIPLE, TestSetting::Kind::threads};

/// The case runs as under `mpiexec --check`.
constexpr TestSetting checked{1, TestSetting::Kind::check};

/// The case must pass with that many seeds, as under `mpiexec --explore N`.
constexpr TestSetting explored(int seeds) {
  return {seeds, TestSetting::Kind::seeds};
}

/// The case must pass with every outcome, as under `mpiexec --explore all`.
constexpr TestSetting explored_fully{1, TestSetting::Kind::search};

/// A run of the case fails if it takes longer.
constexpr TestSetting time_limit(int seconds) {
  return {seconds, TestSetting::Kind::time};
}

namespace test_job {

using Words = std::vector<std::string>;
using Settings = std::vector<TestSetting>;

/// Holds "DESCRIPTOR CASE" in the ranks.
constexpr const char* case_variable = "MINIMPI_TEST_CASE";

inline int setting_of(const Settings& settings, TestSetting::Kind kind, int otherwise) {
  for (const TestSetting& setting : settings) {
    otherwise = setting.kind == kind ? setting.value : otherwise;
  }
  return otherwise;
}

inline std::string read_file(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// The pieces that each end in a null byte.
inline Words split_at_nulls(const std::string& whole) {
  Words pieces;
  for (std::size_t start = 0; start < whole.size(); start += pieces.back().size() + 1) {
    pieces.emplace_back(&whole[start]);
  }
  return pieces;
}

inline Words own_arguments_and(const Words& more) {
  Words words = split_at_nulls(read_file("/proc/self/cmdline"));
  words.erase(words.begin());
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// ---- In the ranks ----

struct Role {
  bool is_rank = false;
  int event_file = -1;
  std::string wanted_case;
  /// From the launcher, so it is known before MPI_Init.
  int rank = 0;
};

inline const Role& role() {
  static const Role found = [] {
    Role role;
    if (const char* rank = std::getenv("PMI_RANK")) {
      role.rank = std::atoi(rank);
    }
    if (const char* order = std::getenv(case_variable)) {
      char* rest = nullptr;
      role.is_rank = true;
      role.event_file = static_cast<int>(std::strtol(order, &rest, 10));
      role.wanted_case = rest + 1;
      unsetenv(case_variable);  // A program that the case starts is no rank of it.
    }
    return role;
  }();
  return found;
}

/// One write keeps an event whole: the rank, the number of fields, and the fields.
inline void post(const Words& fields) {
  std::string event = std::to_string(role().rank) + '\0' + std::to_string(fields.size()) + '\0';
  for (const std::string& field : fields) {
    event.append(field.c_str(), std::strlen(field.c_str()) + 1);
  }
  if (write(role().event_file, event.data(), event.size()) < 0) {
    std::perror("minimpi: cannot report to the test program");
    std::_Exit(EXIT_FAILURE);
  }
}

/// Tells a launcher that tries many runs of the case that this one has failed.
inline void post_failure() {
  const char* file = std::getenv("MINIMPI_FAILED_CHECK");
  if (file != nullptr && write(std::atoi(file), "!", 1) < 0) {
    std::perror("minimpi: cannot report to the launcher");
  }
}

/// For summarise. `place` is "FILE:LINE", or empty.
inline void post_failed_check(const std::string& place, const std::string& words) {
  post({"failure", place, words});
  post_failure();
}

inline bool is_mpi_running() {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  return has_begun != 0 && has_ended == 0;
}

/// Unless the program's own main has started MPI.
inline void start_mpi(const Settings& settings) {
  int provided = 0;
  if (!is_mpi_running()) {
    MPI_Init_thread(nullptr, nullptr,
                    setting_of(settings, TestSetting::Kind::threads, MPI_THREAD_FUNNELED),
                    &provided);
  }
}

/// Frameworks catch these around each run of a case. In a rank they are the launcher's business,
/// which can name the line of a crash.
class SignalActions {
 public:
  static void save() {
    for (auto& entry : saved()) {
      sigaction(entry.first, nullptr, &entry.second);
    }
  }

  static void restore() {
    for (const auto& entry : saved()) {
      sigaction(entry.first, &entry.second, nullptr);
    }
  }

 private:
  static std::map<int, struct sigaction>& saved() {
    static std::map<int, struct sigaction> actions{{SIGINT, {}},  {SIGILL, {}},  {SIGFPE, {}},
                                                   {SIGSEGV, {}}, {SIGTERM, {}}, {SIGABRT, {}}};
    return actions;
  }
};

inline void run_body(void (*body)(int, int, MPI_Comm), const Settings& settings) {
  int size = 0;
  SignalActions::restore();
  start_mpi(settings);
  SignalActions::save();
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  body(role().rank, size, MPI_COMM_WORLD);
}

[[noreturn]] inline void finish_process(int exit_code = EXIT_SUCCESS) {
  if (is_mpi_running()) {
    MPI_Finalize();
  }
  std::exit(exit_code);
}

[[noreturn]] inline void finish_case() {
  post({"finished"});
  finish_process();
}

/// After a failure that skips the rest of the case. The others would wait for this rank in vain,
/// and their deadlock would only hide the cause.
[[noreturn]] inline void abandon_case() {
  post({"abandoned"});
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

// ---- In the first program ----

/// Under `mpiexec -n 4 ./tests`, one process is enough to start the cases.
inline void leave_if_spare() {
  if (role().rank > 0) {
    finish_process();
  }
}

/// Something that one or more ranks posted.
struct Event {
  Words fields;
  std::set<int> ranks;
  int times;
};

struct Result {
  int size;
  std::vector<Event> events;
  /// What went wrong with the job as a whole, if anything did.
  std::string problem;
  /// What mpiexec said about a job that ended as it should.
  std::string warnings;

  /// "on ranks 0, 2 of 3"
  std::string origin_of(const Event& event) const {
    if (size > 1 && event.ranks.size() == static_cast<std::size_t>(size)) {
      return "on all " + std::to_string(size) + " ranks";
    }
    std::string words = event.ranks.size() == 1 ? "on rank " : "on ranks ";
    for (const int rank : event.ranks) {
      words += (rank == *event.ranks.begin() ? "" : ", ") + std::to_string(rank);
    }
    return words + " of " + std::to_string(size);
  }
};

/// A file without a name, which child processes inherit.
class ScratchFile {
 public:
  ScratchFile() : number_(memfd_create("test", 0)) { fcntl(number_, F_SETFL, O_APPEND); }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { close(number_); }

  std::string number() const { return std::to_string(number_); }
  std::string contents() const { return read_file("/proc/self/fd/" + number()); }

 private:
  int number_;
};

/// Empty if the library in use is not minimpi.
inline std::string launcher_path() {
  std::array<char, 4096> path{};
  int length = path.size();
  int is_found = 0;
  MPI_Info info = MPI_INFO_NULL;
  MPI_Abi_get_info(&info);
  MPI_Info_get_string(info, "minimpi_mpiexec", &length, path.data(), &is_found);
  MPI_Info_free(&info);
  return path.data();
}

/// Returns the exit code, or -1 with errno set.
inline int run_command(Words words) {
  std::vector<char*> arguments(words.size() + 1);
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](std::string& word) { return &*word.begin(); });
  std::fflush(nullptr);
  pid_t child = 0;
  int status = 0;
  errno = posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ);
  if (errno != 0) {
    return -1;
  }
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/// In the order of the ranks, and each once, however many ranks posted it.
inline std::vector<Event> read_events(const std::string& posted) {
  const Words words = split_at_nulls(posted);
  std::vector<Event> all;
  for (auto at = words.begin(); at != words.end(); at += 2 + std::stoi(at[1])) {
    all.push_back({Words(at + 2, at + 2 + std::stoi(at[1])), {std::stoi(at[0])}, 1});
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Event& one, const Event& other) { return one.ranks < other.ranks; });
  std::vector<Event> merged;
  std::map<Words, std::size_t> places;
  for (const Event& event : all) {
    const auto place = places.emplace(event.fields, merged.size());
    if (place.second) {
      merged.push_back(event);
    } else {
      merged[place.first->second].ranks.insert(*event.ranks.begin());
      ++merged[place.first->second].times;
    }
  }
  return merged;
}

/// Removes that event, and returns how many ranks posted it.
inline int take_event(std::vector<Event>& events, const char* name) {
  const auto found = std::find_if(events.begin(), events.end(),
                                  [&](const Event& event) { return event.fields[0] == name; });
  const int times = found == events.end() ? 0 : found->times;
  events.erase(found, found + (times > 0 ? 1 : 0));
  return times;
}

/// Something that mpiexec reported about a job.
struct Finding {
  /// Such as "deadlock", "mpi-error" or "exit".
  std::string kind;
  /// The error code or the exit code, for those kinds.
  int code;
};

/// Each is a line of fields. A later mpiexec may add more at its end.
inline std::vector<Finding> read_findings(const std::string& lines) {
  std::vector<Finding> findings;
  std::istringstream fields(lines);
  Finding finding{};
  for (std::string rest; fields >> finding.kind >> finding.code; std::getline(fields, rest)) {
    findings.push_back(finding);
  }
  return findings;
}

/// `report` is the prose of the findings. It is only passed on to the user.
inline void judge(Result& result, const Settings& settings, int exit_code,
                  const std::vector<Finding>& findings, std::string report) {
  const auto has = [&](const char* kind, int code) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
      return finding.kind == kind && finding.code == code;
    });
  };
  const int error_class = setting_of(settings, TestSetting::Kind::error, MPI_SUCCESS);
  const bool expects_deadlock = setting_of(settings, TestSetting::Kind::deadlock, 0) != 0;
  const bool is_abandoned = take_event(result.events, "abandoned") > 0;
  const int finished = take_event(result.events, "finished");
  // What the launcher says of the runs that it has tried.
  std::string explored;
  for (const Event& event : result.events) {
    explored += event.fields[0] == "explored" ? "\n" + event.fields[1] : "";
  }
  while (take_event(result.events, "explored") > 0) {
  }
  result.warnings = explored.substr(explored.empty() ? 0 : 1);
  report += result.warnings;
  report.erase(report.find_last_not_of('\n') + 1);
  const std::string world =
      "on " + std::to_string(result.size) + (result.size == 1 ? " rank" : " ranks");
  const std::string instead =
      exit_code == 0 ? ", but the case ran to its end" : ", but got\n" + report;
  if (is_abandoned && has("exit", EXIT_FAILURE)) {
    return;
  }
  if (expects_deadlock) {
    result.problem = has("deadlock", 0) ? "" : world + ", expected a deadlock" + instead;
  } else if (error_class != MPI_SUCCESS) {
    std::array<char, MPI_MAX_ERROR_STRING> described{};
    int length = 0;
    MPI_Error_string(error_class, described.data(), &length);
    const std::string name(described.data(), std::strcspn(described.data(), ": "));
    result.problem = exit_code == error_class && has("mpi-error", error_class)
                         ? ""
                         : world + ", expected " + name + instead;
  } else if (exit_code != 0) {
    result.problem =
        world + ", the job ended with code " + std::to_string(exit_code) + "\n" + report;
  } else if (finished != result.size) {
    result.problem =
        world + ", only " + std::to_string(finished) + " reached the end of the case\n" + report;
  } else {
    result.warnings = report;
  }
}

inline Words flags_for(const Settings& settings) {
  using Kind = TestSetting::Kind;
  Words flags;
  for (const TestSetting& setting : settings) {
    if (setting.kind == Kind::check) {
      flags.emplace_back("--check");
    } else if (setting.kind == Kind::seeds || setting.kind == Kind::search) {
      flags.push_back("--explore=" +
                      (setting.kind == Kind::search ? "all" : std::to_string(setting.value)));
    } else if (setting.kind == Kind::time) {
      flags.push_back("--timeout=" + std::to_string(setting.value));
    }
  }
  return flags;
}

/// Runs a case once for each number of ranks in its settings. Traces are named after the last line
/// of `name`. A time limit of 0 is none.
inline std::vector<Result> run_case(const std::string& name, const Settings& settings,
                                    const Words& arguments, double seconds = 0) {
  static const std::string launcher = launcher_path();
  std::array<char, 4096> program{};
  const bool is_ready = readlink("/proc/self/exe", program.data(), program.size() - 1) > 0;
  std::vector<Result> results;
  for (const TestSetting& setting : settings) {
    if (setting.kind != TestSetting::Kind::ranks) {
      continue;
    }
    const ScratchFile events;
    const ScratchFile reports;
    const ScratchFile findings;
    Words command{
        launcher, "-n",          std::to_string(setting.value), "--test-reports", reports.number(),
        "-genv",  case_variable, events.number() + " " + name};
    command.push_back("--test-findings=" + findings.number());
    command.push_back("--test-events=" + events.number());
    if (seconds > 0) {
      command.push_back("--timeout=" + std::to_string(seconds));
    }
    const Words flags = flags_for(settings);
    command.insert(command.end(), flags.begin(), flags.end());
    command.emplace_back(program.data());
    command.insert(command.end(), arguments.begin(), arguments.end());

    const int exit_code = is_ready ? run_command(command) : -1;
    Result result{setting.value, {}, "", ""};
    if (exit_code < 0) {
      result.problem = "cannot run minimpi's mpiexec '" + launcher + "': " + std::strerror(errno);
    } else {
      result.events = read_events(events.contents());
      judge(result, settings, exit_code, read_findings(findings.contents()), reports.contents());
    }
    results.push_back(result);
  }
  if (results.empty()) {
    results.push_back({0, {}, "the case gives no number of ranks", ""});
  }
  return results;
}

/// For a framework that only needs to be told things in words.
struct Summary {
  /// Each is whole lines, as a JUnit reporter may keep only a case's first failure.
  std::string failures;
  std::string notes;
  std::string skips;
  long passes = 0;
};

/// Each event is "failure", "note", "skip" or "passes", then a place, and then words or a count.
inline Summary summarise(const std::vector<Result>& results) {
  Summary summary;
  for (const Result& result : results) {
    for (const Event& event : result.events) {
      const Words& fields = event.fields;
      if (fields[0] == "passes") {
        summary.passes += event.times * std::stol(fields[2]);
        continue;
      }
      std::string& lines = fields[0] == "failure" ? summary.failures
                           : fields[0] == "skip"  ? summary.skips
                                                  : summary.notes;
      lines += fields[1] + (fields[1].empty() ? "" : ": ") + result.origin_of(event) + ": " +
               fields[2] + "\n";
    }
    if (!result.problem.empty()) {
      summary.failures += result.problem + "\n";
    } else if (!result.warnings.empty()) {
      // After a failed check, these say which order of events led to it.
      (summary.failures.empty() ? summary.notes : summary.failures) += result.warnings + "\n";
    }
  }
  return summary;
}

}  // namespace test_job
}  // namespace minimpi

/// The names that the body of a case can use.
#define MINIMPI_TEST_PARAMETERS                                                     \
  __attribute__((unused)) int test_rank, __attribute__((unused)) int test_nb_procs, \
      __attribute__((unused)) MPI_Comm test_comm
