#include "run/front.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/interprocess/anonymous_shared_memory.hpp>
#include <csignal>
#include <cstdio>

#include "base/encoding.hpp"
#include "report/prose.hpp"
#include "run/explore.hpp"
#include "run/supervisor.hpp"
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
                                    const Redirection& redirection, Outcome& outcome) {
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
    const int exit_code = supervisor.run();
    outcome.execution_hash = supervisor.execution_hash();
    outcome.has_run = true;
    _exit(exit_code);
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

void relay(pid_t supervisor, int number) {
  if (sigqueue(supervisor, relay_signal(), {.sival_int = number}) != 0) {
    kill(supervisor, number);
  }
}

int relay_until_end(pid_t supervisor, const Signals& signals, Outcome& outcome) {
  int status = 0;
  while (waitpid(supervisor, &status, WNOHANG) == 0) {
    const int number = sigwaitinfo(&signals.watched, nullptr);
    if (number > 0 && number != SIGCHLD) {
      relay(supervisor, number);
    }
    if (number == SIGINT || number == SIGTERM || number == SIGHUP) {
      outcome.interruption = number;
    }
    if (number == SIGTSTP) {
      stop_until_continued();
      relay(supervisor, SIGCONT);  // Without job control the kernel did not stop us.
    }
  }
  if (!outcome.has_run) {
    end_descendants();
  }
  if (WIFSIGNALED(status)) {
    throw Refusal(exit_code_of_signal(WTERMSIG(status)), "the job's supervisor was killed by ",
                  describe_signal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status);
}

Outcome run_once(const JobPlan& plan, const Signals& signals, const Redirection& redirection) {
  const auto shared = boost::interprocess::anonymous_shared_memory(sizeof(Outcome));
  Outcome& outcome = *new (shared.get_address()) Outcome;
  const pid_t supervisor = checked(fork(), "cannot start the job");
  if (supervisor == 0) {
    become_supervisor(plan, signals, redirection, outcome);
  }
  outcome.exit_code = relay_until_end(supervisor, signals, outcome);
  return outcome;
}

/// The job of a unit test's case shares the seed and the checks of the job that runs the test
/// program, and counts as a part of its execution.
int run_test_case(JobPlan plan, const Signals& signals, const std::vector<std::string>& place) {
  const std::string path = text("/proc/", place.at(0), "/fd/", place.at(1));
  const Segment outer(
      checked(open(path.c_str(), O_RDWR | O_CLOEXEC), "cannot reach the outer job"));
  Header& header = outer.header();
  plan.check = header.settings.check;
  if (const char* rules = std::getenv(ignore_variable)) {
    plan.ignored = decode<std::vector<IgnoreRule>>(rules).value_or(plan.ignored);
  }
  if (header.settings.is_seeded) {
    plan.seed = header.settings.seed;
  }
  const Outcome outcome = run_once(plan, signals, own_streams);
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  header.execution_hash = header.execution_hash * odd_multiplier + outcome.execution_hash;
  return outcome.exit_code;
}

}  // namespace

int run_job(const JobPlan& plan) {
  open_missing_streams();
  const Signals signals = block_signals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (const char* outer = std::getenv(job_variable); outer != nullptr && plan.test_reports) {
    std::vector<std::string> place;
    return run_test_case(plan, signals, boost::split(place, outer, boost::is_space()));
  }
  if (plan.seeds_to_explore > 0) {
    return explore(plan, [&](const JobPlan& seeded, const Redirection& redirection) {
      return run_once(seeded, signals, redirection);
    });
  }
  return run_once(plan, signals, own_streams).exit_code;
}

int explain(const std::exception& obstacle) {
  std::fprintf(stderr, "mpiexec: %s\n", obstacle.what());
  const auto* refusal = dynamic_cast<const Refusal*>(&obstacle);
  return refusal != nullptr ? refusal->exit_code() : exit_failed;
}

}  // namespace minimpi
