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
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "testing/rank.hpp"
#include "testing/result.hpp"
#include "testing/settings.hpp"

namespace minimpi {
namespace test_job {

inline std::string read_file(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline Words own_arguments_and(const Words& more) {
  Words words = split_at_nulls(read_file("/proc/self/cmdline"));
  words.erase(words.begin());
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Under `mpiexec -n 4 ./tests`, one process is enough to start the cases.
inline void leave_if_spare() {
  if (role().rank > 0) {
    finish_process();
  }
}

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

}  // namespace test_job
}  // namespace minimpi

/// The names that the body of a case can use.
#define MINIMPI_TEST_PARAMETERS                                                     \
  __attribute__((unused)) int test_rank, __attribute__((unused)) int test_nb_procs, \
      __attribute__((unused)) MPI_Comm test_comm
