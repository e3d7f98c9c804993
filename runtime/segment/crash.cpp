#include "segment/crash.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "base/error.hpp"
#include "segment/errand.hpp"
#include "segment/job.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

/// We catch them when the library is loaded, and again in MPI_Init, as the program or the Fortran
/// library may have taken them over since.
enum Stage { on_load, on_init };
std::array<std::array<struct sigaction, NSIG>, 2> earlier_actions;
pid_t loading_process = 0;
bool is_prepared = false;

/// The handler's own, so that it also runs when the program's stack has overflowed.
alignas(16) std::array<std::byte, 65536> handler_stack;

/// Filled without the heap, which may be what broke.
struct StackText {
  std::array<char, 1024> letters{};
  char* end = letters.data();
  bool is_past_handler = false;
};

_Unwind_Reason_Code note_frame(_Unwind_Context* frame, void* state) {
  auto& stack = *static_cast<StackText*>(state);
  int was_interrupted = 0;
  // The launcher expects return addresses, which lie just after their instruction.
  const std::uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
  stack.is_past_handler |= was_interrupted != 0;
  if (stack.is_past_handler) {
    const auto [end, error] =
        std::to_chars(stack.end, &stack.letters.back(), address + was_interrupted);
    if (error != std::errc{}) {
      return _URC_END_OF_STACK;
    }
    *end = ' ';
    stack.end = end + 1;
  }
  return _URC_NO_REASON;
}

bool has_place_in_job() {
  try {
    if (getpid() == loading_process) {
      join_job();
    }
  } catch (const Error&) {
    return false;
  }
  return job.has_launcher() && job.record->pid == getpid();
}

/// Runs once, then leaves the signal to whoever had it before: the program, a sanitizer, the
/// Fortran library or the kernel.
template <Stage When>
void on_crash(int number, siginfo_t* cause, void* /*context*/) {
  const int earlier_errno = errno;
  sigaction(number, &earlier_actions[When][number], nullptr);
  if ((When == on_init || !is_prepared) && has_place_in_job()) {
    StackText stack;
    _Unwind_Backtrace(note_frame, &stack);
    run_errand(Errand::Kind::crash, number, {stack.letters.data(), stack.end});
    if (ftrylockfile(stdout) == 0) {
      std::fflush(stdout);  // The program may have given it a buffer again.
      funlockfile(stdout);
    }
  }
  if (earlier_actions[When][number].sa_handler == SIG_DFL) {
    spare_valgrind();
  }
  // A fault comes again by itself, with its details, once we return.
  if (cause->si_code <= 0) {
    raise(number);
  }
  errno = earlier_errno;
}

template <Stage When>
void catch_crashes() {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
    sigaltstack(&stack, nullptr);
  }
  struct sigaction action{};
  action.sa_sigaction = on_crash<When>;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : crash_signals) {
    sigaction(number, &action, &earlier_actions[When][number]);
  }
}

/// Only what has reached the launcher's pipe survives a kill. The launcher puts lines together
/// again. The Fortran library never buffers a pipe.
void unbuffer_output() {
  struct stat output{};
  if (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode)) {
    std::fflush(stdout);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
  }
}

/// The launcher did this for its child, but a wrapper script in between passes on neither.
void tie_to_wrapper() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGQUIT, SIG_IGN);
}

/// New processes tend to start on their parent's core, and the kernel takes milliseconds to part
/// two that spin. They stay unpinned, as jobs run side by side.
void move_to_own_core() {
  cpu_set_t allowed;
  if (job.record->world_size == 1 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return;
  }
  int turn = (job.header->settings.launcher + job.process) % CPU_COUNT(&allowed);
  int core = 0;
  while (!CPU_ISSET(core, &allowed) || turn-- > 0) {
    ++core;
  }
  if (core != sched_getcpu()) {
    cpu_set_t own{};
    CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
    sched_setaffinity(0, sizeof allowed, &allowed);
  }
}

long number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::strtol(value, nullptr, 10) : 0;
}

void warn_of_foreign_launcher() {
  static constexpr std::array<std::pair<const char*, const char*>, 3> sizes_and_ranks{{
      {"PMI_SIZE", "PMI_RANK"},
      {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
      {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
  }};
  for (const auto& [size, rank] : sizes_and_ranks) {
    if (number_in(size) > 1 && number_in(rank) == 0) {
      std::fprintf(stderr,
                   "minimpi: warning: another MPI's launcher started this program (%s=%ld), so it "
                   "runs as %ld separate worlds of one rank; use minimpi's mpiexec, or put that "
                   "MPI's libmpi_abi in LD_LIBRARY_PATH\n",
                   size, number_in(size), number_in(size));
      return;
    }
  }
}

[[gnu::constructor]] void prepare_for_early_crash() {
  if (std::getenv(job_variable) != nullptr) {
    loading_process = getpid();
    catch_crashes<on_load>();
    unbuffer_output();
  }
}

}  // namespace

void prepare_process() {
  if (std::exchange(is_prepared, true)) {
    return;
  }
  if (job.has_launcher()) {
    catch_crashes<on_init>();
    if (getppid() != job.header->settings.launcher) {
      tie_to_wrapper();
    }
    move_to_own_core();
  } else if (std::getenv(job_variable) == nullptr) {
    warn_of_foreign_launcher();
  }
}

}  // namespace minimpi
