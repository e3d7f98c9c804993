#include "system/proc.hpp"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

#include "system/numbers.hpp"
#include "system/refusal.hpp"

namespace minimpi {
namespace {

constexpr const char* children_list = "/proc/thread-self/children";

/// The first core in a list of a core's relatives; the core itself if Linux has no such list.
int first_relative(int core, const char* list) {
  int first = core;
  std::ifstream(text("/sys/devices/system/cpu/cpu", core, "/topology/", list)) >> first;
  return first;
}

std::vector<pid_t> children() {
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto process = parse_number<pid_t>(entry.path().filename().native());
    // Only the kernel's word counts, as this /proc may be that of another PID namespace.
    siginfo_t child{};
    if (process && waitid(P_PID, *process, &child, WEXITED | WNOHANG | WNOWAIT) == 0) {
      found.push_back(*process);
    }
  }
  return found;
}

}  // namespace

ProcessStatus status_of(pid_t process) {
  ProcessStatus status;
  std::ifstream file(text("/proc/", process, "/status"));
  for (std::string key, rest; file >> key; std::getline(file, rest)) {
    if (key == "State:") {
      file >> status.state;
    } else if (key == "TracerPid:") {
      file >> status.tracer;
    } else if (key == "Threads:") {
      file >> status.threads;
    } else if (key == "SigIgn:") {
      file >> std::hex >> status.ignored_signals >> std::dec;
    } else if (key == "SigCgt:") {
      file >> std::hex >> status.caught_signals >> std::dec;
    }
  }
  return status;
}

std::vector<Mapping> file_mappings_of(pid_t process) {
  std::vector<Mapping> mappings;
  std::ifstream file(text("/proc/", process, "/maps"));
  for (std::string line; std::getline(file, line);) {
    Mapping mapping{};
    const auto path = line.find('/');
    if (path != std::string::npos &&
        std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR " %*s %" SCNx64, &mapping.start,
                    &mapping.end, &mapping.offset) == 3) {
      mapping.file = line.substr(path);
      mappings.push_back(std::move(mapping));
    }
  }
  return mappings;
}

bool has_full_proc() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self", ignored) == text(getpid()) &&
         access(children_list, R_OK) == 0;
}

bool has_children(pid_t spared) {
  if (spared != 0) {
    std::ifstream list(children_list);
    return std::any_of(std::istream_iterator<pid_t>(list), {},
                       [&](pid_t child) { return child != spared; });
  }
  siginfo_t child{};
  return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void end_descendants(pid_t spared) {
  // The children of those that we kill become ours, so each round ends one generation.
  for (bool has_killed = true; has_killed && has_children(spared);) {
    std::vector<pid_t> killed = children();
    std::erase_if(killed,
                  [&](pid_t child) { return child == spared || kill(child, SIGKILL) != 0; });
    for (const pid_t child : killed) {
      waitpid(child, nullptr, 0);
    }
    has_killed = !killed.empty();
  }
}

std::vector<int> cores_to_bind() {
  cpu_set_t allowed;
  checked(sched_getaffinity(0, sizeof allowed, &allowed), "cannot list the cores");
  std::vector<int> cores;
  std::vector<int> siblings;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) {
      (first_relative(core, "thread_siblings_list") == core ? cores : siblings).push_back(core);
    }
  }
  cores.insert(cores.end(), siblings.begin(), siblings.end());
  return cores;
}

int count_core_groups(const char* list) {
  std::set<int> groups;
  for (const int core : cores_to_bind()) {
    groups.insert(first_relative(core, list));
  }
  return static_cast<int>(groups.size());
}

}  // namespace minimpi
