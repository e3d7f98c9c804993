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

/// It lies in the supervisor's file. Without one, the supervisor ends.
struct RunOrder {
  Variation variation;
  std::vector<PassedFile> files;

  static auto fields(auto& self) { return std::tie(self.variation, self.files); }
};

void replace_contents(const Descriptor& file, std::string_view bytes) {
  if (ftruncate(file.number(), 0) == 0 && lseek(file.number(), 0, SEEK_SET) == 0) {
    write_all(file.number(), bytes);
  }
}

bool await_word(const Descriptor& pipe) {
  bool word = false;
  return receive_value(pipe.number(), word);
}

Outcome supervise(Supervisor& supervisor, const Descriptor& outcome_file) {
  Outcome outcome = supervisor.run();
  replace_contents(outcome_file, encode(outcome));
  return outcome;
}

/// Nothing if there is to be no other run.
std::optional<Variation> await_order(const Descriptor& orders, const Descriptor& file,
                                     const Signals& signals) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // There are no ranks to end first.
  const auto order = getppid() == signals.front && await_word(orders)
                         ? decode<RunOrder>(contents_of(file))
                         : std::nullopt;
  replace_contents(file, "");
  // These were meant for the run before.
  for (const timespec at_once{}; sigtimedwait(&signals.watched, nullptr, &at_once) > 0;) {
  }
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (!order) {
    return std::nullopt;
  }
  if (!take_files(signals.front, order->files)) {
    refuse_with_errno("cannot pass the input and output on to the next run");
  }
  return order->variation;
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

pid_t Front::fork_supervisor(const Redirection& redirection, Line line,
                             const std::function<int(const Line&)>& work) {
  const pid_t supervisor = checked(fork(), "cannot start the job");
  if (supervisor > 0) {
    running_.try_emplace(supervisor, std::move(line));
    return supervisor;
  }
  prctl(PR_SET_NAME, "minimpi-job");  // So that `killall -9 mpiexec` leaves it to clean up.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != signals_.front) {
    _exit(exit_failed);
  }
  for (int stream = 0; stream < std::ssize(redirection); ++stream) {
    dup2(redirection[stream], stream);
  }
  if (redirection[0] != STDIN_FILENO) {
    close(redirection[0]);
  }
  try {
    _exit(work(line));
  } catch (const std::exception& obstacle) {
    _exit(explain(obstacle));
  }
}

pid_t Front::start(const JobPlan& plan, const Redirection& redirection) {
  return fork_supervisor(redirection, {}, [&](const Line& line) -> int {
    Supervisor supervisor(plan, signals_, nullptr);
    _exit(supervise(supervisor, line.file).exit_code);
  });
}

pid_t Front::start_varied(const JobPlan& plan, const Variation& variation,
                          const Redirection& redirection) {
  if (variation.is_fresh || (idle_.empty() && !has_full_proc())) {
    return start(variation.of(plan), redirection);
  }
  if (!idle_.empty()) {
    const auto& [supervisor, line] = *running_.insert(idle_.extract(idle_.begin())).position;
    RunOrder order{variation, {}};
    for (int stream = 0; stream < std::ssize(redirection); ++stream) {
      order.files.push_back(PassedFile::of(redirection[stream], stream));
    }
    replace_contents(line.file, encode(order));
    send_value(line.orders.number(), true);
    await_word(line.answers);  // Then the caller may close the descriptors.
    return supervisor;
  }
  Pipe orders;
  Pipe answers;
  const auto stay = [&](const Line& line) {
    Cloner cloner;
    for (std::optional next = variation; next;) {
      const JobPlan varied = next->of(plan);
      std::optional<Supervisor> supervisor(std::in_place, varied, signals_, &cloner);
      supervise(*supervisor, line.file);
      // The feeder of piped input ends only when that has no reader.
      dup2(Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)).number(), STDIN_FILENO);
      send_value(answers.writer.number(), true);
      kill(signals_.front, SIGCHLD);
      supervisor.reset();  // Meanwhile, the front process finds the next run.
      next = await_order(orders.reader, line.file, signals_);
      send_value(answers.writer.number(), true);
    }
    end_descendants();
    return 0;
  };
  return fork_supervisor(redirection,
                         {.orders = std::move(orders.writer), .answers = std::move(answers.reader)},
                         stay);
}

void Front::dismiss_idle() {
  for (const auto& [supervisor, line] : std::exchange(idle_, {})) {
    replace_contents(line.file, "");
    send_value(line.orders.number(), true);
    waitpid(supervisor, nullptr, 0);
  }
}

Outcome Front::run(const JobPlan& plan) {
  start(plan, own_streams);
  return wait_for_any().second;
}

std::pair<pid_t, Outcome> Front::wait_for_any() {
  int status = 0;
  bool stays = false;
  const auto has_ended = [&](const auto& run) {
    const Descriptor& answers = run.second.answers;
    stays = is_readable(answers) && await_word(answers);
    return stays || waitpid(run.first, &status, WNOHANG) != 0;
  };
  auto ended = running_.end();
  while ((ended = std::ranges::find_if(running_, has_ended)) == running_.end()) {
    take_signal(sigwaitinfo(&signals_.watched, nullptr));
  }
  // The terminal's Ctrl-C may have ended the run before we have read our own copy of it.
  const timespec no_wait{};
  for (int number = 0; (number = sigtimedwait(&signals_.watched, nullptr, &no_wait)) > 0;) {
    take_signal(number);
  }
  auto run = running_.extract(ended);
  const pid_t supervisor = run.key();
  Outcome outcome = decode<Outcome>(contents_of(run.mapped().file)).value_or(Outcome{});
  if (stays) {
    idle_.insert(std::move(run));
    return {supervisor, std::move(outcome)};
  }
  if (!outcome.has_run && running_.empty()) {
    dismiss_idle();
    end_descendants();
  }
  if (WIFSIGNALED(status)) {
    throw Refusal(exit_code_of_signal(WTERMSIG(status)), "the job's supervisor was killed by ",
                  describe_signal(WTERMSIG(status)));
  }
  outcome.exit_code = WEXITSTATUS(status);
  return {supervisor, std::move(outcome)};
}

void Front::cancel_all() const {
  relay(SIGHUP);  // After SIGTERM, ranks would get time to save their work.
}

void Front::take_signal(int number) {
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
  for (const auto& [supervisor, line] : running_) {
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
