#include "system/proc.hpp"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cinttypes>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "system/numbers.hpp"
#include "system/refusal.hpp"

namespace minimpi {
namespace {

std::vector<pid_t> children() {
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto process = parse_number<pid_t>(entry.path().filename().native());
    if (process && status_of(*process).parent == getpid()) {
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
    } else if (key == "PPid:") {
      file >> status.parent;
    } else if (key == "TracerPid:") {
      file >> status.tracer;
    } else if (key == "Threads:") {
      file >> status.threads;
    }
  }
  return status;
}

std::vector<Mapping> code_mappings_of(pid_t process) {
  std::vector<Mapping> mappings;
  std::ifstream file(text("/proc/", process, "/maps"));
  for (std::string line; std::getline(file, line);) {
    Mapping mapping{};
    const auto path = line.find('/');
    if (path != std::string::npos &&
        std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR " %*c%*cx%*c %" SCNx64, &mapping.start,
                    &mapping.end, &mapping.offset) == 3) {
      mapping.file = line.substr(path);
      mappings.push_back(std::move(mapping));
    }
  }
  return mappings;
}

bool has_children() {
  siginfo_t child{};
  return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void end_descendants() {
  // The children of those that we kill become ours, so each round ends one generation.
  for (bool has_killed = true; has_killed && has_children();) {
    std::vector<pid_t> killed = children();
    std::erase_if(killed, [](pid_t child) { return kill(child, SIGKILL) != 0; });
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
      int first = core;
      std::ifstream(text("/sys/devices/system/cpu/cpu", core, "/topology/thread_siblings_list")) >>
          first;
      (first == core ? cores : siblings).push_back(core);
    }
  }
  cores.insert(cores.end(), siblings.begin(), siblings.end());
  return cores;
}

}  // namespace minimpi
