#include "process/crash.hpp"

#include <unistd.h>
#include <unwind.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstdio>

#include "base/error.hpp"
#include "segment/errand.hpp"
#include "segment/job.hpp"

namespace minimpi {
namespace {

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

/// We catch them when the library is loaded, and again in MPI_Init, as the program or the Fortran
/// library may have taken them over since.
enum Moment { on_load, on_init };
std::array<std::array<struct sigaction, NSIG>, 2> earlier_actions;
pid_t loading_process = 0;
bool is_caught_again = false;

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
template <Moment When>
void on_crash(int number, siginfo_t* cause, void* /*context*/) {
  const int earlier_errno = errno;
  sigaction(number, &earlier_actions[When][number], nullptr);
  if ((When == on_init || !is_caught_again) && has_place_in_job()) {
    StackText stack;
    _Unwind_Backtrace(note_frame, &stack);
    run_errand(Errand::Kind::crash, number, {stack.letters.data(), stack.end});
    if (ftrylockfile(stdout) == 0) {
      std::fflush(stdout);  // The program may have given it a buffer again.
      funlockfile(stdout);
    }
  }
  // A fault comes again by itself, with its details, once we return.
  if (cause->si_code <= 0) {
    raise(number);
  }
  errno = earlier_errno;
}

template <Moment When>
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

}  // namespace

void catch_early_crashes() {
  loading_process = getpid();
  catch_crashes<on_load>();
}

void catch_crashes_again() {
  is_caught_again = true;
  catch_crashes<on_init>();
}

}  // namespace minimpi
