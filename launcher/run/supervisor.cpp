#include "run/supervisor.hpp"

#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <span>

#include "report/waits.hpp"
#include "run/executable.hpp"
#include "segment/bell.hpp"
#include "segment/spawn.hpp"
#include "system/proc.hpp"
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
constexpr Clock::duration forever = std::chrono::years(100);

bool is_busy(const Process& process, bool is_seeded) {
  const bool awaits_turn = is_seeded && process.record->phase == Phase::running;
  return process.is_live() && !awaits_turn &&
         state_of(process.mailbox->bell) != BellState::asleep &&
         process.record->errand.posted() != Errand::Kind::fail;
}

Segment segment_for(const JobPlan& plan) {
  if (plan.adopted_segment) {
    return Segment(*plan.adopted_segment);
  }
  return Segment({.launcher = getpid(),
                  .first_ranks = plan.ranks(),
                  .cores = usable_cores(),
                  .check = plan.check,
                  .is_seeded = plan.seed.has_value(),
                  .seed = plan.seed.value_or(0)});
}

std::string describe_seconds(Clock::duration time) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%g s", std::chrono::duration<double>(time).count());
  return digits.data();
}

}  // namespace

Supervisor::Supervisor(const JobPlan& plan, const Signals& signals)
    : plan_(plan),
      front_(signals.front),
      signals_(checked(signalfd(-1, &signals.watched, SFD_CLOEXEC | SFD_NONBLOCK),
                       "cannot watch signals")),
      segment_(segment_for(plan)),
      streams_(plan),
      starter_(plan, segment_, signals.earlier_mask),
      places_(processes_, plan.locator),
      findings_(processes_, places_, plan.check) {
  // Errands hold on to their process while a spawn adds others.
  processes_.reserve(segment_.header().capacity);
}

int Supervisor::run() {
  if (plan_.records_calls()) {
    prepare_recording(plan_, segment_);
  }
  if (plan_.adopted_segment) {
    adopt_parent();
  } else {
    start_world(plan_.programs, "");
  }
  watch();
  const auto ended_at = Clock::now();
  end_processes();
  finish_output(ended_at);
  if (processes_[0].is_adopted && processes_[0].is_live()) {
    release_parent();
  }
  if (failure_) {
    return failure_->exit_code;
  }
  return findings_.has_error() ? exit_failed : 0;
}

int Supervisor::start_world(const std::vector<Program>& programs, std::string_view greeting) {
  const int first = static_cast<int>(processes_.size());
  const int world = processes_.empty() ? 0 : processes_.back().world + 1;
  std::vector<std::string> paths;
  long long size = 0;
  for (const Program& program : programs) {
    paths.push_back(find_executable(program.words[0], program.directory));
    size += program.count;
    if (const auto library = foreign_mpi_library(paths.back()); !library.empty()) {
      say(text("warning: '", program.words[0], "' was built for another MPI (it needs ", library,
               "), so each of its ranks runs as a world of one; rebuild it with minimpi's mpicc"));
    }
  }
  if (const int capacity = segment_.header().capacity; first + size > capacity) {
    throw Refusal(exit_failed, "the job has started ", first, " processes, and ", size,
                  " more would pass its limit of ", capacity);
  }

  for (std::size_t appnum = 0; appnum < programs.size(); ++appnum) {
    for (int copy = 0; copy < programs[appnum].count; ++copy) {
      const int index = static_cast<int>(processes_.size());
      ProcessRecord& record = segment_.record(index);
      record.world_start = first;
      record.world_size = static_cast<int>(size);
      record.appnum = static_cast<int>(appnum);
      record.greeting.assign(greeting);
      processes_.push_back({index, world, index - first, &record, &segment_.mailbox(index), 0,
                            index == plan_.debugged_rank});
    }
  }
  if (world > 0) {
    segment_.header().live_processes += static_cast<int>(size);
  }
  for (Process& process : std::span(processes_).subspan(first)) {
    const int appnum = process.record->appnum;
    process.child =
        starter_.start(process, programs[appnum], paths[appnum], streams_.open(process));
  }
  return first;
}

void Supervisor::adopt_parent() {
  ProcessRecord& record = segment_.record(0);
  processes_.push_back({0, 0, 0, &record, &segment_.mailbox(0), record.pid, false, true});
  Header& header = segment_.header();
  header.settings.launcher = getpid();
  header.settings.cores = usable_cores();
  ++header.launcher_bell;
  futex_wake_all(header.launcher_bell);
}

/// It is the command that the user ran, so it ends last, once everything is said.
void Supervisor::release_parent() {
  if (Errand& errand = processes_[0].record->errand; errand.posted() == Errand::Kind::fail) {
    errand.answer();
  } else {
    kill(processes_[0].child, SIGTERM);
  }
}

void Supervisor::watch() {
  const auto deadline = Clock::now() + plan_.timeout.value_or(forever);
  const auto goes_on = [&] { return is_any_live() && !must_end_; };
  while (goes_on()) {
    serve_while(goes_on, std::min(check_interval, deadline - Clock::now()));
    if (goes_on()) {
      look_for_trouble();
    }
    if (goes_on() && Clock::now() >= deadline) {
      fail({exit_timed_out, text("timed out after ", describe_seconds(*plan_.timeout), "\n",
                                 tabulate_whereabouts(processes_, places_))});
      interruption_ = SIGTERM;
    }
  }
}

void Supervisor::end_processes() {
  if (is_any_live()) {
    const auto may_speak = [&](const Process& one) { return is_busy(one, plan_.seed.has_value()); };
    serve_while([&] { return interruption_ == 0 && std::ranges::any_of(processes_, may_speak); },
                time_for_last_words);
    if (plan_.debugged_rank && interruption_ == 0) {
      // The user will want to look around.
      say(std::exchange(failure_->report, ""));
      const Process& debugged = processes_[*plan_.debugged_rank];
      serve_while([&] { return interruption_ == 0 && debugged.is_live(); }, forever);
    }
    if (!is_interruption_shared_) {
      signal_all(interruption_ != 0 ? interruption_ : SIGTERM);
    }
    serve_while([&] { return is_any_child_live(); }, time_to_tidy_up);
    signal_all(SIGKILL);
  }
  // What a rank left running, such as a filter of its output, may be about to finish.
  places_.rest();
  serve_while([&] { return !must_end_ && has_children(); }, time_for_last_words);
  end_descendants();
}

void Supervisor::finish_output(Clock::time_point ended_at) {
  streams_.close_all();
  const auto is_unflushed = [&] { return !streams_.is_flushed(); };
  const auto flush = [&] {
    serve_while([&] { return interruption_ == 0 && is_unflushed(); }, forever);
    serve_while(is_unflushed, time_for_last_words);
  };
  flush();
  if (plan_.records_calls()) {
    try {
      show_recording(plan_, segment_, processes_, places_, ended_at,
                     failure_ ? failure_->report : "",
                     [&](const std::string& report) { say(report); });
    } catch (const Refusal& refusal) {
      say(refusal.what());
      failure_ = failure_.value_or(Failure{refusal.exit_code(), ""});
    }
    end_descendants();  // The locator was needed again.
  }
  say(findings_.summary());
  say(failure_ ? failure_->report : "");
  flush();
}

void Supervisor::serve_while(const std::function<bool()>& goes_on, Clock::duration limit) {
  // No event tells us that a rank has gone to sleep.
  constexpr Clock::duration glance = 10ms;
  const auto until = Clock::now() + limit;
  while (goes_on() && Clock::now() < until) {
    serve(std::min(until, Clock::now() + (must_end_ ? glance : check_interval)));
  }
}

void Supervisor::serve(Clock::time_point until) {
  streams_.carry(signals_, until);
  if (const int error = streams_.write_error(); error == EPIPE) {
    fail({exit_code_of_signal(SIGPIPE), ""});
  } else if (error != 0) {
    fail({exit_failed, text("cannot write the output: ", std::strerror(error))});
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
    // NOLINTNEXTLINE(modernize-loop-convert): a spawn adds to the processes.
    for (std::size_t index = 0, count = processes_.size(); index < count; ++index) {
      serve_errand(processes_[index]);
    }
  }
  if (has_child_ended) {
    reap();
  }
}

void Supervisor::on_signal(int number, pid_t sender) {
  if (number == SIGTERM || number == SIGHUP || (number == SIGINT && !plan_.debugged_rank)) {
    const bool is_orphan = getppid() != front_;
    fail({exit_code_of_signal(number), is_orphan ? "" : "ended by " + describe_signal(number)});
    interruption_ = number;
    is_interruption_shared_ |= number == SIGINT && sender == 0;
    return;
  }
  if (sender != front_) {
    return;  // What the terminal sends comes twice.
  }
  if (number == SIGQUIT) {
    say("where the ranks are now\n" + tabulate_whereabouts(processes_, places_));
  } else if (number == SIGTSTP || number == SIGCONT || number == SIGUSR1 || number == SIGUSR2) {
    signal_all(number);
  }
}

void Supervisor::reap() {
  int status = 0;
  for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
    const auto process = std::ranges::find(processes_, child, &Process::child);
    if (process != processes_.end()) {
      on_end(*process, status);
    }
  }
}

void Supervisor::on_end(Process& process, int status) {
  serve_errand(process);
  auto failure =
      must_end_ ? std::nullopt : judge_ending(process, status, crashes_[process.index], places_);
  process.child = 0;
  --segment_.header().live_processes;
  if (failure && (WIFSIGNALED(status) || process.record->phase != Phase::finalized)) {
    fail(*failure);
  } else if (failure && (!failure_ || (plan_.seed && process.index < failed_at_exit_))) {
    failure_ = std::move(failure);  // Nobody waits for this rank, so the others may finish.
    failed_at_exit_ = process.index;
  }
}

void Supervisor::serve_errand(const Process& process) {
  Errand& errand = process.record->errand;
  const Errand::Kind kind = errand.posted();
  if (kind == Errand::Kind::none) {
    return;
  }
  const std::string_view words = errand.words.view();
  switch (kind) {
    case Errand::Kind::fail:
      if (!must_end_) {
        fail({errand.number, text(process.name(), " ", places_.resolve(words))});
        if (process.is_under_gdb) {
          kill(process.program(), SIGTRAP);  // Brings up gdb's prompt, at the failed call.
        }
      }
      return;
    case Errand::Kind::warn:
      streams_.catch_up(process.index);
      say(text(process.name(), " ", places_.resolve(words)));
      break;
    case Errand::Kind::finding:
    case Errand::Kind::warning:
      streams_.catch_up(process.index);
      say(findings_.add(process, kind, words));
      break;
    case Errand::Kind::crash:
      crashes_[process.index] = {errand.number, places_.stack_from(process, words)};
      break;
    case Errand::Kind::spawn:
      serve_spawn(errand);
      break;
    case Errand::Kind::leave:
      errand.answer();
      return on_end(processes_[process.index], 0);
    case Errand::Kind::settle:
      streams_.catch_up(process.index);
      break;
    case Errand::Kind::note_code:
      places_.stack_from(process, words);
      break;
    case Errand::Kind::none:
      break;
  }
  errand.answer();
}

void Supervisor::serve_spawn(Errand& errand) {
  const SpawnOrder order = SpawnOrder::decode(errand.words.view());
  const std::size_t before = processes_.size();
  try {
    errand.number = start_world(order.programs, order.greeting);
  } catch (const Refusal& refusal) {
    errand.number = -1;
    errand.words.assign(refusal.what());
    if (processes_.size() > before) {
      fail({refusal.exit_code(), refusal.what()});  // Half a world is running.
    }
  }
}

void Supervisor::look_for_trouble() {
  std::set<int> worlds_with_mpi;
  for (const Process& process : processes_) {
    if (process.record->phase == Phase::running) {
      worlds_with_mpi.insert(process.world);
    }
  }
  for (const Process& process : processes_) {
    const Phase phase = process.record->phase;
    if (!process.is_live() && phase == Phase::before_init &&
        (worlds_with_mpi.contains(process.world) || process.world > 0)) {
      return fail({exit_failed, text(process.name(), " exited without calling MPI_Init, while ",
                                     "other ranks wait for it")});
    }
    if (process.is_live() && process.is_adopted && status_of(process.child).has_ended()) {
      on_end(processes_[process.index], 0);
    }
    // A wrapper script gets until the next look to pass on its program's exit code.
    if (process.is_live() && phase == Phase::running && process.program() != process.child &&
        status_of(process.program()).has_ended() && !vanished_.insert(process.index).second) {
      if (const auto failure = judge_ending(process, 0, crashes_[process.index], places_)) {
        return fail(*failure);
      }
    }
  }
  if (const auto report = find_deadlock(processes_, places_)) {
    fail({exit_failed, *report});
  }
}

void Supervisor::fail(Failure failure) {
  if (!failure_) {
    failure_ = std::move(failure);
  } else if (!must_end_) {
    say(failure.report);  // The first one let the job go on.
  }
  must_end_ = true;
}

void Supervisor::say(const std::string& report) {
  if (!report.empty()) {
    streams_.report(text("mpiexec: ", report, report.ends_with('\n') ? "" : "\n"));
  }
}

bool Supervisor::is_any_child_live() const {
  return std::ranges::any_of(
      processes_, [](const Process& process) { return process.is_live() && !process.is_adopted; });
}

void Supervisor::signal_all(int number) {
  // These two would end a wrapper script, though they are meant for its program.
  const bool reaches_wrappers = number != SIGUSR1 && number != SIGUSR2;
  for (const Process& process : processes_) {
    if (process.is_live() && !process.is_adopted) {
      if (reaches_wrappers && process.program() != process.child) {
        kill(process.child, number);
      }
      kill(process.program(), number);
    }
  }
}

}  // namespace minimpi
