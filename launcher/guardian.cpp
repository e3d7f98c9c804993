#include "guardian.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "endings.hpp"
#include "supervisor.hpp"
#include "system.hpp"

namespace minimpi {
namespace {

/// Else the first pipes would take their numbers.
void open_missing_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", O_RDWR);
    }
  }
}

Signals block_signals() {
  Signals signals{.guardian = getpid(), .watched = {}, .earlier_mask = {}};
  // The last two would end us, where a failed write should be reported.
  for (const int number : {SIGCHLD, errand_signal, SIGINT, SIGTERM, SIGQUIT, SIGTSTP, SIGCONT,
                           SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ}) {
    sigaddset(&signals.watched, number);
  }
  struct sigaction on_hangup{};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) {  // As it is under nohup.
    sigaddset(&signals.watched, SIGHUP);
  }
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals.watched, &signals.earlier_mask);
  return signals;
}

[[noreturn]] void become_supervisor(const JobPlan& plan, const Signals& signals) {
  prctl(PR_SET_NAME, "minimpi-job");  // So that `killall -9 mpiexec` leaves it to clean up.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  try {
    _exit(getppid() == signals.guardian ? Supervisor(plan, signals).run() : exit_failed);
  } catch (const std::exception& obstacle) {
    end_descendants();
    _exit(explain(obstacle));
  }
}

/// The shell takes the job for stopped when this process is.
void stop_until_continued() {
  sigset_t stop{};
  sigaddset(&stop, SIGTSTP);
  raise(SIGTSTP);
  sigprocmask(SIG_UNBLOCK, &stop, nullptr);
  sigprocmask(SIG_BLOCK, &stop, nullptr);
}

int guard(pid_t supervisor, const Signals& signals) {
  int status = 0;
  while (waitpid(supervisor, &status, WNOHANG) == 0) {
    const int number = sigwaitinfo(&signals.watched, nullptr);
    if (number > 0 && number != SIGCHLD) {
      kill(supervisor, number);
    }
    if (number == SIGTSTP) {
      stop_until_continued();
      kill(supervisor, SIGCONT);  // Without job control the kernel did not stop us.
    }
  }
  if (WIFSIGNALED(status)) {
    end_descendants();
    throw Refusal(exit_code_of_signal(WTERMSIG(status)), "the job's supervisor was killed by ",
                  describe_signal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status);
}

}  // namespace

int run_job(const JobPlan& plan) {
  open_missing_streams();
  const Signals signals = block_signals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t supervisor = checked(fork(), "cannot start the job");
  if (supervisor == 0) {
    become_supervisor(plan, signals);
  }
  return guard(supervisor, signals);
}

int explain(const std::exception& obstacle) {
  std::fprintf(stderr, "mpiexec: %s\n", obstacle.what());
  const auto* refusal = dynamic_cast<const Refusal*>(&obstacle);
  return refusal != nullptr ? refusal->exit_code() : exit_failed;
}

}  // namespace minimpi
