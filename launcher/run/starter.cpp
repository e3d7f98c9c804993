#include "run/starter.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <filesystem>

#include "base/encoding.hpp"
#include "finding/finding.hpp"
#include "run/stand_ins.hpp"
#include "system/numbers.hpp"
#include "system/proc.hpp"

namespace minimpi {

Starter::Starter(const JobPlan& plan, const Segment& segment, const sigset_t& signal_mask,
                 Cloner* cloner)
    : plan_(plan),
      segment_(segment),
      signal_mask_(signal_mask),
      cloner_(plan.programs.size() == 1 && !plan.binds_to_cores ? cloner : nullptr),
      no_input_(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null")),
      cores_(plan.binds_to_cores ? cores_to_bind() : std::vector<int>{}) {
  // The usual soft limit has no room for the pipes of 512 ranks. They get it back for themselves.
  getrlimit(RLIMIT_NOFILE, &file_limit_);
  const rlimit raised{file_limit_.rlim_max, file_limit_.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
}

Starter::~Starter() {
  setrlimit(RLIMIT_NOFILE, &file_limit_);
}

pid_t Starter::start(const Process& process, const Program& program, const std::string& path,
                     const Streams::Ends& ends) const {
  const bool may_clone = cloner_ != nullptr && process.world == 0;
  if (const auto clone = may_clone ? cloner_->clone(order_for(process, ends)) : std::nullopt) {
    return *clone;
  }
  const bool asks_for_model = may_clone && !cloner_->has_asked() && is_built_for_us(path);
  const pid_t child = fork();
  if (child < 0) {
    refuse_with_errno("cannot start " + process.name());
  }
  if (child > 0) {
    if (asks_for_model) {
      cloner_->note_asked();
    }
    return child;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != segment_.header().settings.launcher) {
    _exit(exit_failed);
  }
  set_streams(process, ends);
  set_signals(process);
  set_variables(process, program);
  if (asks_for_model) {
    cloner_->ask_for_model();
  }
  // gdb 13 confuses the variables of ranks whose addresses differ, and a run should repeat itself.
  if (process.is_under_gdb || plan_.repeats_addresses()) {
    personality(personality(UINT_MAX) | ADDR_NO_RANDOMIZE);
  }
  offer_stand_ins(plan_.stand_ins, path, program.words);
  if (plan_.check != CheckLevel::off || plan_.shares_allocations) {
    preload_before_allocator(
        std::filesystem::path(plan_.locator).parent_path(),
        plan_.check != CheckLevel::off ? "libminimpi_heap.so" : "libminimpi_shared_heap.so", path);
  }
  become(process, program, path);

  const int cause = errno;
  const int exit_code = cause == ENOENT ? exit_not_found : exit_cannot_run;
  const Finding finding{
      .kind = FindingKind::cannot_start,
      .summary = sentence("cannot run '", program.words[0], "': ", std::strerror(cause),
                          cause == ENOENT ? " (is its interpreter missing?)" : "")};
  process.record->errand.post(Errand::Kind::fail, exit_code, encode(finding));
  _exit(exit_code);
}

Environment Starter::own_variables(const Process& process) const {
  const pid_t launcher = segment_.header().settings.launcher;
  std::string place = text(launcher, " ", segment_.descriptor(), " ", number_of(process.index));
  if (plan_.repeats_addresses()) {
    constexpr std::size_t longest_place = 24;
    place.resize(longest_place, ' ');  // The environment's length moves the stack.
  }
  return {{job_variable, place},
          {"PMI_RANK", text(process.rank)},
          {"PMI_SIZE", text(process.record->world_size)}};
}

/// All that differs from rank to rank, or from run to run.
CloneOrder Starter::order_for(const Process& process, const Streams::Ends& ends) const {
  const bool reads = process.index == plan_.reading_rank;
  Environment variables = own_variables(process);
  CloneOrder order{};
  const auto lend = [&](int from, int to) {
    order.files.at(order.file_count++) = PassedFile::of(from, to);
  };
  lend(reads ? STDIN_FILENO : no_input_.number(), STDIN_FILENO);
  lend(ends.output.number(), STDOUT_FILENO);
  lend((ends.error.is_open() ? ends.error : ends.output).number(), STDERR_FILENO);
  lend(segment_.descriptor(), segment_.descriptor());
  if (const char* checks = std::getenv(failed_check_variable);
      checks != nullptr && plan_.test_events) {
    const int descriptor = parse_number<int>(checks).value();
    variables.emplace_back(failed_check_variable, checks);
    lend(descriptor, descriptor);
  }
  for (std::size_t index = 0; index < variables.size(); ++index) {
    auto& room = order.variables.at(index);
    text(variables[index].first, "=", variables[index].second).copy(room.data(), room.size() - 1);
  }
  return order;
}

/// The rank that reads our input inherits it, so a terminal stays a terminal and a file can seek.
void Starter::set_streams(const Process& process, const Streams::Ends& ends) const {
  if (process.index != plan_.reading_rank) {
    dup2(no_input_.number(), STDIN_FILENO);
  }
  dup2(ends.output.number(), STDOUT_FILENO);
  dup2((ends.error.is_open() ? ends.error : ends.output).number(), STDERR_FILENO);
  fcntl(segment_.descriptor(), F_SETFD, 0);
  setrlimit(RLIMIT_NOFILE, &file_limit_);
}

/// Ranks stay in the terminal's process group, where Ctrl-Z reaches them, but so does Ctrl-\. That
/// is blocked as well as ignored, because the Fortran library installs a handler for it.
void Starter::set_signals(const Process& process) const {
  sigset_t mask = signal_mask_;
  sigaddset(&mask, SIGQUIT);
  std::signal(SIGQUIT, SIG_IGN);
  // Ctrl-C is meant for gdb, which passes it to one rank in order to stop them all.
  if (process.is_under_gdb) {
    setpgid(0, 0);
  } else if (plan_.is_debugged()) {
    sigaddset(&mask, SIGINT);
  }
  sigprocmask(SIG_SETMASK, &mask, nullptr);
}

void Starter::set_variables(const Process& process, const Program& program) const {
  setenv("PYTHONUNBUFFERED", "1", 0);
  if (process.is_under_gdb) {
    setenv(debugged_variable, "1", 1);
  }
  const Environment own = own_variables(process);
  for (const Environment* variables : {&plan_.environment, &program.environment, &own}) {
    for (const auto& [name, value] : *variables) {
      setenv(name.c_str(), value.c_str(), 1);
    }
  }
}

/// Returns only if it failed.
void Starter::become(const Process& process, const Program& program,
                     const std::string& path) const {
  if (!cores_.empty()) {
    cpu_set_t core{};
    CPU_SET(cores_[number_of(process.index) % cores_.size()], &core);
    sched_setaffinity(0, sizeof core, &core);
  }
  if (!program.directory.empty()) {
    if (chdir(program.directory.c_str()) != 0) {
      return;
    }
    unsetenv("PWD");
    setenv("PWD", get_current_dir_name(), 1);
  }
  std::vector<const char*> words{program.words[0].c_str()};
  for (std::size_t index = 1; index < program.words.size(); ++index) {
    words.push_back(program.words[index].c_str());
  }
  words.push_back(nullptr);
  execvp(path.c_str(), const_cast<char**>(words.data()));
}

}  // namespace minimpi
