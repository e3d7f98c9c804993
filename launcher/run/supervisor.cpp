#include "run/supervisor.hpp"

#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "report/prose.hpp"
#include "report/waits.hpp"
#include "run/journal_keeper.hpp"
#include "run/settings.hpp"
#include "segment/bell.hpp"
#include "system/proc.hpp"
#include "trace/amounts.hpp"
#include "trace/recording.hpp"

namespace minimpi {
namespace {

using namespace std::chrono_literals;

/// Between looks for a deadlock.
constexpr Clock::duration check_interval = 100ms;
/// When all ranks give up together, the one that says why is rarely the first to exit.
constexpr Clock::duration time_for_last_words = 200ms;
/// Between the signal that asks a process to end and the one that kills it.
constexpr Clock::duration time_to_tidy_up = 400ms;
/// The same, if mpiexec itself got SIGTERM: that is how a batch system asks for a checkpoint.
constexpr Clock::duration time_to_save = 5s;
/// Signals this close count as one. timeout(1) sends one to us, and another to our process group.
constexpr Clock::duration signal_echo = 100ms;
constexpr Clock::duration forever = std::chrono::years(100);

/// Whether it may yet print something, or ask for the job to be ended.
bool is_busy(const Process& process, bool is_seeded) {
  const bool awaits_turn = is_seeded && process.record->phase == Phase::running;
  return process.is_live() && !awaits_turn &&
         state_of(process.mailbox->bell) != BellState::asleep &&
         process.record->errand.posted() != Errand::Kind::fail;
}

/// Whether it has outlived SIGTERM for some other reason than that it ignores it.
bool may_be_saving(const Process& process) {
  const auto handles_it = [](pid_t pid) {
    const ProcessStatus status = status_of(pid);
    return !status.has_ended() && !status.ignores(SIGTERM);
  };
  return process.is_live() && !process.is_adopted &&
         process.record->errand.posted() != Errand::Kind::fail &&
         (handles_it(process.program()) ||
          (handles_it(process.child) && !status_of(process.child).dies_of(SIGTERM)));
}

Segment segment_for(const JobPlan& plan) {
  return plan.adopted_segment ? Segment(*plan.adopted_segment) : Segment(settings_for(plan));
}

/// The ranks of a unit test's case write to this file when a check fails.
Descriptor listen_to_checks(const JobPlan& plan) {
  if (!plan.test_events) {
    return {};
  }
  if (plan.is_quiet) {
    dup2(Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC)).number(), *plan.test_events);
  }
  Descriptor file = scratch_file();
  fcntl(file.number(), F_SETFD, 0);
  setenv(failed_check_variable, text(file.number()).c_str(), 1);
  return file;
}

std::string describe_seconds(Clock::duration time) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%g s", std::chrono::duration<double>(time).count());
  return digits.data();
}

}  // namespace

Supervisor::Supervisor(const JobPlan& plan, const Signals& signals, Cloner* cloner)
    : plan_(plan),
      front_(signals.front),
      cloner_(cloner),
      signals_(checked(signalfd(-1, &signals.watched, SFD_CLOEXEC | SFD_NONBLOCK),
                       "cannot watch signals")),
      segment_(segment_for(plan)),
      debugger_output_(plan),
      streams_(plan),
      places_(segment_, processes_, plan.locator),
      verdict_(plan, processes_, streams_),
      worlds_(plan, segment_, processes_, streams_, signals.earlier_mask, cloner),
      endings_(segment_, processes_, places_, verdict_),
      debugger_(plan, debugger_output_, processes_, streams_, places_, verdict_,
                signals.earlier_mask),
      stalls_(plan, processes_, places_, streams_, verdict_, debugger_),
      errands_(processes_, streams_, places_, verdict_, worlds_, endings_, debugger_, stalls_) {}

Outcome Supervisor::run() {
  const JournalKeeper journal(plan_, segment_);
  const Descriptor failed_checks = listen_to_checks(plan_);
  if (plan_.records_calls()) {
    prepare_recording(plan_, segment_);
  }
  if (plan_.adopted_segment) {
    worlds_.adopt_parent();
  } else {
    worlds_.start(plan_.programs, "");
  }
  watch();
  const auto ended_at = Clock::now();
  stalls_.conclude();
  let_user_look_around();
  end_processes();
  finish_output(ended_at);
  worlds_.release_parent();

  Outcome outcome;
  outcome.exit_code = verdict_.exit_code();
  outcome.has_run = true;
  outcome.was_cut = was_cut_;
  outcome.has_failed_check = failed_checks.is_open() && !contents_of(failed_checks).empty();
  outcome.test_cases = segment_.header().tools.test_cases;
  outcome.execution_hash = segment_.header().tools.execution_hash;
  outcome.simulated_time = segment_.header().tools.simulated_until;
  outcome.warnings = verdict_.warnings();
  outcome.told = errands_.told();
  journal.read_into(outcome);
  return outcome;
}

void Supervisor::watch() {
  const auto deadline = Clock::now() + plan_.timeout.value_or(forever);
  const auto goes_on = [&] { return worlds_.is_any_live() && !verdict_.must_end(); };
  while (goes_on()) {
    serve_while(goes_on, std::min(check_interval, deadline - Clock::now()));
    if (goes_on()) {
      look_for_trouble();
    }
    if (goes_on() && Clock::now() >= deadline) {
      const Finding timeout{
          .kind = FindingKind::timeout,
          .summary = sentence("timed out after ", describe_seconds(*plan_.timeout))};
      verdict_.fail({exit_timed_out, stalls_.survey(timeout)});
      has_timed_out_ = true;
    }
    // Each case of a unit test has the limit anew.
    if (goes_on() && plan_.cut_at && Clock::now() >= *plan_.cut_at &&
        segment_.header().tools.test_cases == 0) {
      was_cut_ = true;
      on_signal(SIGHUP, front_);  // After SIGTERM, ranks would get time to save their work.
    }
  }
}

void Supervisor::let_user_look_around() {
  if (debugger_.is_running() && interruption_ == 0) {
    for (const Process& process : processes_) {
      streams_.catch_up(process.index);
    }
    verdict_.show_failure();
    debugger_.stop_at(verdict_.failed_ranks());
    serve_while([&] { return interruption_ == 0 && debugger_.is_running(); }, forever);
  }
}

void Supervisor::end_processes() {
  if (worlds_.is_any_live()) {
    const auto may_speak = [&](const Process& one) { return is_busy(one, plan_.is_scheduled()); };
    const auto is_patient = [&] { return interruption_ == 0 && !has_timed_out_; };
    serve_while([&] { return is_patient() && std::ranges::any_of(processes_, may_speak); },
                time_for_last_words);
    if (interruption_ == SIGTERM) {
      let_ranks_save();
    } else if (!is_interruption_shared_) {
      worlds_.signal_all(interruption_ != 0 ? interruption_ : SIGTERM);
    }
    serve_while([&] { return !is_urgent_ && worlds_.is_any_child_live(); }, time_to_tidy_up);
    worlds_.signal_all(SIGKILL);
  }
  // What a rank left running, such as a filter of its output, may be about to finish.
  places_.rest();
  serve_while([&] { return !verdict_.must_end() && has_children(model()); }, time_for_last_words);
  end_descendants(model());
}

void Supervisor::let_ranks_save() {
  const auto is_any_saving = [&] {
    return !is_urgent_ && getppid() == front_ && std::ranges::any_of(processes_, may_be_saving);
  };
  worlds_.ask_to_save();
  serve_while(is_any_saving, time_to_save);
  if (is_any_saving()) {
    verdict_.say(text("killing the ranks that have not ended ", describe_seconds(time_to_save),
                      " after SIGTERM"));
    is_urgent_ = true;
  }
  worlds_.end_wrappers();
}

void Supervisor::finish_output(Clock::time_point ended_at) {
  streams_.close_all();
  const auto is_unflushed = [&] { return !streams_.is_flushed(); };
  const auto flush = [&] {
    if (interruption_ != 0 || has_timed_out_) {
      streams_.widen_sinks();
    }
    serve_while([&] { return interruption_ == 0 && is_unflushed(); }, forever);
    serve_while(is_unflushed, time_for_last_words);
  };
  flush();
  if (plan_.records_calls()) {
    try {
      show_recording(plan_, segment_, processes_, places_, ended_at,
                     {verdict_.shown(), verdict_.describe_failure(), verdict_.failure_as_of()},
                     [&](const std::string& report) { verdict_.say(report); });
    } catch (const Refusal& refusal) {
      verdict_.fail_late(refusal);
    }
    end_descendants(model());  // The locator was needed again.
  }
  if (plan_.is_simulated() && plan_.scaling.empty()) {
    verdict_.say(text("the simulated time is ", duration(segment_.header().tools.simulated_until),
                      " on ", counted(plan_.ranks(), "rank"),
                      verdict_.must_end() ? ", up to the last MPI call" : ""));
  }
  verdict_.conclude();
  flush();
}

void Supervisor::serve_while(const std::function<bool()>& goes_on, Clock::duration limit) {
  // No event tells us that a rank has gone to sleep.
  constexpr Clock::duration glance = 10ms;
  const auto until = Clock::now() + limit;
  while (goes_on() && Clock::now() < until) {
    serve(std::min(until, Clock::now() + (verdict_.must_end() ? glance : check_interval)));
  }
}

void Supervisor::serve(Clock::time_point until) {
  streams_.carry(signals_, until);
  if (const int error = streams_.write_error(); error == EPIPE) {
    verdict_.fail({exit_code_of_signal(SIGPIPE)});
  } else if (error != 0) {
    verdict_.fail({exit_failed, Finding{.kind = FindingKind::cannot_write,
                                        .summary = sentence("cannot write the output: ",
                                                            std::strerror(error))}});
  }

  signalfd_siginfo signal{};
  bool has_child_ended = false;
  while (read(signals_.number(), &signal, sizeof signal) > 0) {
    has_child_ended |= signal.ssi_signo == SIGCHLD;
    const int number = static_cast<int>(signal.ssi_signo);
    on_signal(number == relay_signal() ? signal.ssi_int : number,
              static_cast<pid_t>(signal.ssi_pid));
  }
  if (const std::uint32_t errands = segment_.header().launcher_bell;
      errands != std::exchange(errands_seen_, errands)) {
    errands_.serve_all();
  }
  if (has_child_ended) {
    reap();
  }
  if (plan_.is_debugged()) {
    debugger_.serve();
  }
}

void Supervisor::on_signal(int number, pid_t sender) {
  if (number == SIGTERM || number == SIGHUP || (number == SIGINT && !debugger_.is_running())) {
    const Finding finding{.kind = FindingKind::interrupted,
                          .summary = sentence("ended by ", describe_signal(number)),
                          .code = number};
    const bool is_orphan = getppid() != front_;
    verdict_.fail({exit_code_of_signal(number), is_orphan ? std::nullopt : std::optional(finding)});
    if (interruption_ == 0) {
      interruption_ = number;
      interrupted_at_ = Clock::now();
    }
    is_urgent_ |= Clock::now() > interrupted_at_ + signal_echo;
    is_interruption_shared_ |= number == SIGINT && sender == 0 && !plan_.is_debugged();
    return;
  }
  if (sender != front_) {
    return;  // It is the terminal's copy of a signal that the front process will pass on too.
  }
  if (number == SIGQUIT) {
    verdict_.show(stalls_.survey(
        {FindingKind::whereabouts, Severity::note, sentence("where the ranks are now")}));
  } else if (number == SIGTSTP || number == SIGCONT || number == SIGUSR1 || number == SIGUSR2) {
    worlds_.signal_all(number);
  }
}

void Supervisor::reap() {
  int status = 0;
  for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
    debugger_.on_child_end(child);
    const auto process = std::ranges::find(processes_, child, &Process::child);
    if (process != processes_.end()) {
      errands_.serve(*process);
      endings_.on_end(*process, status);
    }
  }
}

void Supervisor::look_for_trouble() {
  endings_.look_for_quiet_ends();
  if (!verdict_.must_end()) {
    stalls_.look();
  }
}

}  // namespace minimpi
