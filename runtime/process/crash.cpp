#include "process/crash.hpp"

#include <unistd.h>
#include <unwind.h>

#include <array>
#include <atomic>
#include <boost/container/static_vector.hpp>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <ctime>

#include "finding/python.hpp"
#include "protocol/errand.hpp"
#include "segment/job.hpp"

namespace minimpi {
namespace {

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

/// We catch them when the library is loaded, and again in MPI_Init, as the program or the Fortran
/// library may have taken them over since.
enum CrashMoment { on_load, on_init };
std::array<std::array<struct sigaction, NSIG>, 2> earlier_actions;
pid_t loading_process = 0;
bool is_caught_again = false;

/// A garbage collector handles faults by the thousand, and each report takes a word with the
/// launcher. After so many, the program has its signals to itself.
std::atomic<int> reports_left = 16;
/// A process has room for one errand.
std::atomic_flag is_reporting;

/// So that handlers, ours and those that it calls, also run when the stack has overflowed.
alignas(16) std::array<std::byte, 262144> handler_stack;

/// Filled without the heap, which may be what broke.
struct CrashStack {
  static constexpr std::size_t most_frames = 64;

  CrashStack() { _Unwind_Backtrace(note_frame, this); }

  static _Unwind_Reason_Code note_frame(_Unwind_Context* frame, void* state) {
    auto& stack = *static_cast<CrashStack*>(state);
    int was_interrupted = 0;
    // The launcher expects return addresses, which lie just after their instruction.
    const std::uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
    if (was_interrupted != 0 || !stack.addresses.empty()) {  // Past the handler's own frames.
      stack.addresses.push_back(address + was_interrupted);
    }
    return stack.addresses.size() == most_frames ? _URC_END_OF_STACK : _URC_NO_REASON;
  }

  boost::container::static_vector<std::uintptr_t, most_frames> addresses;
};

bool has_place_in_job() {
  return (getpid() != loading_process || try_to_join_job()) && job.has_launcher() &&
         job.own_id == getpid();
}

/// Each report replaces the one before. The signal 0 takes it back.
void report_crash(int number) {
  if (!has_place_in_job() || is_reporting.test_and_set()) {
    return;
  }
  job.record->crashed_script_chain = ChainNumber::none;
  constexpr std::size_t most_digits = 20;
  std::array<char, (most_digits + 1) * CrashStack::most_frames> letters{};
  char* end = letters.data();
  if (number != 0) {
    for (const CrashStack stack; const std::uintptr_t address : stack.addresses) {
      end = std::to_chars(end, end + most_digits, address).ptr;
      *end++ = ' ';
    }
  }
  run_errand(Errand::Kind::crash, number, {letters.data(), end});
  if (number != 0 && ftrylockfile(stdout) == 0) {
    std::fflush(stdout);  // The program may have given it a buffer again.
    funlockfile(stdout);
  }
  is_reporting.clear();
}

/// For a signal that is about to end the process, and has its default action by now. The crash may
/// have broken the heap or left a lock taken, so a second crash or a hang ends it by that signal.
void try_to_note_script(int number) {
  static int first_signal = 0;
  first_signal = number;
  for (const int other : crash_signals) {
    if (other != number) {
      std::signal(other, [](int /*second*/) { raise(first_signal); });
    }
  }
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = number;
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) {
    return;
  }
  const itimerspec patience{.it_interval = {}, .it_value = {.tv_sec = 2, .tv_nsec = 0}};
  timer_settime(timer, 0, &patience, nullptr);
  sigset_t ending;
  sigemptyset(&ending);
  sigaddset(&ending, number);
  sigset_t earlier;
  pthread_sigmask(SIG_UNBLOCK, &ending, &earlier);
  const CrashStack stack;
  note_script_at_crash({stack.addresses.data(), stack.addresses.size()});
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  timer_delete(timer);
}

bool is_handler(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

/// Reports, and then leaves the signal to whoever had it before: the program, a sanitizer, the
/// Fortran library or the kernel.
template <CrashMoment When>
void on_crash(int number, siginfo_t* cause, void* context) {
  const int earlier_errno = errno;
  const struct sigaction& earlier = earlier_actions[When][number];
  const bool reports = When == on_init || !is_caught_again;
  const bool stays = is_handler(earlier) && --reports_left > 0;
  if (!stays) {
    sigaction(number, &earlier, nullptr);
  }
  if (reports) {
    report_crash(stays || !is_handler(earlier) ? number : 0);
  }
  if (earlier.sa_handler == SIG_DFL && has_place_in_job() && job.record->runs_script) {
    try_to_note_script(number);
  }
  errno = earlier_errno;
  if (!stays) {
    // A fault comes again by itself, with its details, once we return.
    if (cause->si_code <= 0) {
      raise(number);
    }
    return;
  }
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(number, cause, context);
  } else {
    earlier.sa_handler(number);
  }
  // A handler gives up by restoring the default. abort() does that for it.
  struct sigaction now{};
  sigaction(number, nullptr, &now);
  if (reports && is_handler(now) && number != SIGABRT) {
    report_crash(0);
  }
  errno = earlier_errno;
}

template <CrashMoment When>
void catch_crashes() {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
    sigaltstack(&stack, nullptr);
  }
  for (const int number : crash_signals) {
    sigaction(number, nullptr, &earlier_actions[When][number]);
    // The earlier handler runs inside ours, and needs its own mask and flags there.
    struct sigaction action = earlier_actions[When][number];
    action.sa_sigaction = on_crash<When>;
    action.sa_flags |= SA_SIGINFO | SA_ONSTACK;
    sigaction(number, &action, nullptr);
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
