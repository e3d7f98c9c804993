#include "system.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cinttypes>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "plan.hpp"
#include "words.hpp"

namespace minimpi {
namespace {

std::string describe_limit(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? "unlimited" : text(limit.rlim_cur);
}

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

Descriptor::~Descriptor() {
  if (is_open()) {
    close(number_);
  }
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot open a pipe");
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

void refuse_with_errno(const std::string& what) {
  switch (const int cause = errno) {
    case EMFILE:
      throw Refusal(exit_failed, what, ": met the limit on open files (ulimit -n is ",
                    describe_limit(RLIMIT_NOFILE), ", and a rank takes 2)");
    case EAGAIN:
      throw Refusal(exit_failed, what, ": met the limit on processes (ulimit -u is ",
                    describe_limit(RLIMIT_NPROC), "; a container may also set pids.max)");
    case ENOMEM:
      throw Refusal(exit_failed, what, ": met the limit on memory (see ulimit -v and free)");
    default:
      throw Refusal(exit_failed, what, ": ", std::strerror(cause));
  }
}

int checked(int result, const char* what) {
  if (result < 0) {
    refuse_with_errno(what);
  }
  return result;
}

bool is_same_file(int descriptor, int other) {
  std::array<struct stat, 2> files{};
  return fstat(descriptor, files.data()) == 0 && fstat(other, &files[1]) == 0 &&
         files[0].st_dev == files[1].st_dev && files[0].st_ino == files[1].st_ino;
}

int milliseconds_until(Clock::time_point time) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now());
  return static_cast<int>(std::max<std::int64_t>(left.count(), 0));
}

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
