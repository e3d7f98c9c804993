#include "run/front.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/encoding.hpp"
#include "report/prose.hpp"
#include "system/proc.hpp"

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
  Signals signals{.front = getpid(), .watched = {}, .earlier_mask = {}};
  // The last two would end us, where a failed write should be reported.
  for (const int number : {SIGCHLD, errand_signal, SIGINT, SIGTERM, SIGQUIT, SIGTSTP, SIGCONT,
                           SIGUSR1, SIGUSR2, relay_signal(), SIGPIPE, SIGXFSZ}) {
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

[[noreturn]] void become_supervisor(const JobPlan& plan, const Signals& signals,
                                    const Redirection& redirection,
                                    const Descriptor& outcome_file) {
  prctl(PR_SET_NAME, "minimpi-job");  // So that `killall -9 mpiexec` leaves it to clean up.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != signals.front) {
    _exit(exit_failed);
  }
  for (int stream = 0; stream < std::ssize(redirection); ++stream) {
    dup2(redirection[stream], stream);
  }
  try {
    Supervisor supervisor(plan, signals);
    const Outcome outcome = supervisor.run();
    write_all(outcome_file.number(), encode(outcome));
    _exit(outcome.exit_code);
  } catch (const std::exception& obstacle) {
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

}  // namespace

Front::Front() : signals_(block_signals()) {
  open_missing_streams();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

pid_t Front::start(const JobPlan& plan, const Redirection& redirection) {
  Descriptor outcome_file = scratch_file();
  const pid_t supervisor = checked(fork(), "cannot start the job");
  if (supervisor == 0) {
    become_supervisor(plan, signals_, redirection, outcome_file);
  }
  running_[supervisor] = std::move(outcome_file);
  return supervisor;
}

Outcome Front::run(const JobPlan& plan) {
  start(plan, own_streams);
  return wait_for_any().second;
}

std::pair<pid_t, Outcome> Front::wait_for_any() {
  int status = 0;
  const auto has_ended = [&](const auto& run) { return waitpid(run.first, &status, WNOHANG) != 0; };
  auto ended = running_.end();
  while ((ended = std::ranges::find_if(running_, has_ended)) == running_.end()) {
    relay_next_signal();
  }
  const auto run = running_.extract(ended);
  Outcome outcome = decode<Outcome>(contents_of(run.mapped())).value_or(Outcome{});
  if (!outcome.has_run && running_.empty()) {
    end_descendants();
  }
  if (WIFSIGNALED(status)) {
    throw Refusal(exit_code_of_signal(WTERMSIG(status)), "the job's supervisor was killed by ",
                  describe_signal(WTERMSIG(status)));
  }
  outcome.exit_code = WEXITSTATUS(status);
  return {run.key(), std::move(outcome)};
}

void Front::cancel_all() const {
  relay(SIGHUP);  // After SIGTERM, ranks would get time to save their work.
}

void Front::relay_next_signal() {
  const int patience = deadline_ ? milliseconds_until(*deadline_) : 0;
  const timespec limit{patience / 1000, patience % 1000 * 1'000'000L};
  const int number = sigtimedwait(&signals_.watched, nullptr, deadline_ ? &limit : nullptr);
  if (deadline_ && Clock::now() >= *deadline_) {
    deadline_.reset();
    cancel_all();
  }
  if (number > 0 && number != SIGCHLD) {
    relay(number);
  }
  if (number == SIGINT || number == SIGTERM || number == SIGHUP) {
    interruption_ = number;
  }
  if (number == SIGTSTP) {
    stop_until_continued();
    relay(SIGCONT);  // Without job control the kernel did not stop us.
  }
}

void Front::relay(int number) const {
  for (const auto& [supervisor, outcome_file] : running_) {
    if (sigqueue(supervisor, relay_signal(), {.sival_int = number}) != 0) {
      kill(supervisor, number);
    }
  }
}

int explain(const std::exception& obstacle) {
  std::fprintf(stderr, "mpiexec: %s\n", obstacle.what());
  const auto* refusal = dynamic_cast<const Refusal*>(&obstacle);
  return refusal != nullptr ? refusal->exit_code() : exit_failed;
}

}  // namespace minimpi
