#include "run/debugger.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <sstream>

#include "base/encoding.hpp"
#include "finding/waiting.hpp"
#include "report/prose.hpp"
#include "run/executable.hpp"

namespace minimpi {
namespace {

using namespace std::chrono_literals;

/// A call that the user steps over may take this long before we ask whether it can ever return.
constexpr Clock::duration patience = 1s;

bool awaits_debugger(const Process& process) {
  return process.is_live() && process.record->errand.posted() == Errand::Kind::await_debugger;
}

/// Whether gdb has it, and lets it run.
bool runs_under_gdb(const Process& process) {
  if (!process.is_under_gdb || !process.is_live()) {
    return false;
  }
  const ProcessStatus status = status_of(process.program());
  return status.tracer != 0 && !status.is_stopped() && !status.has_ended();
}

}  // namespace

Debugger::Output::Output(const JobPlan& plan) {
  if (plan.is_debugged()) {
    find_executable("gdb", "");
  }
  if (plan.gdb_interpreter.empty()) {
    return;
  }
  for_gdb = Descriptor(checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "cannot keep the output"));
  if (!plan.gdb_terminal.empty()) {
    const Descriptor terminal(
        checked(open(plan.gdb_terminal.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC),
                "cannot open the terminal of --tty"));
    dup2(terminal.number(), STDERR_FILENO);
  }
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void Debugger::serve() {
  const auto is_coming = [](const Process& process) {
    return process.is_under_gdb && process.is_live() && !awaits_debugger(process);
  };
  if (!has_started_ && std::ranges::any_of(processes_, awaits_debugger) &&
      std::ranges::none_of(processes_, is_coming)) {
    start();
  }
  if (!is_running()) {
    return;
  }
  std::array<char, 4096> piece{};
  for (ssize_t bytes = 0; (bytes = read(questions_.number(), piece.data(), piece.size())) > 0;) {
    unread_.append(piece.data(), bytes);
  }
  if (unread_.ends_with('\n')) {
    write_all(answers_.number(), answer(std::exchange(unread_, "")) + '\0');
  }
  for (const Process& process : processes_) {
    if (has_attached_ && awaits_debugger(process)) {
      process.record->errand.answer();
    }
  }
  look_for_waits_in_vain();
}

void Debugger::start() {
  has_started_ = true;
  Pipe questions;
  Pipe answers;
  std::string ranks;
  for (const Process& process : processes_) {
    ranks += awaits_debugger(process) ? text(process.rank, ":", process.program(), ",") : "";
  }
  const auto script = std::filesystem::path(plan_.locator).replace_filename("minimpi-gdb.py");
  std::vector<std::string> words{
      "gdb",
      "--quiet",
      "--command",
      script,
      "--eval-command",
      text("python attach_job(", getpid(), ", ", questions.writer.number(), ", ",
           answers.reader.number(), ", {", ranks, "})")};
  if (!plan_.gdb_interpreter.empty()) {
    words.push_back("--interpreter=" + plan_.gdb_interpreter);
  }
  gdb_ = checked(fork(), "cannot start gdb");
  if (gdb_ == 0) {
    std::vector<char*> arguments;
    std::ranges::transform(words, std::back_inserter(arguments),
                           [](auto& word) { return word.data(); });
    arguments.push_back(nullptr);
    fcntl(questions.writer.number(), F_SETFD, 0);
    fcntl(answers.reader.number(), F_SETFD, 0);
    if (output_.for_gdb.is_open()) {
      dup2(output_.for_gdb.number(), STDOUT_FILENO);
    }
    sigprocmask(SIG_SETMASK, &signal_mask_, nullptr);
    execvp(arguments[0], arguments.data());
    dprintf(STDERR_FILENO, "mpiexec: cannot run 'gdb': %s\n", std::strerror(errno));
    _exit(exit_cannot_run);
  }
  questions_ = std::move(questions.reader);
  answers_ = std::move(answers.writer);
  fcntl(questions_.number(), F_SETFL, O_NONBLOCK);
}

std::string Debugger::answer(const std::string& question) {
  std::istringstream words(question);
  std::string verb;
  words >> verb;
  if (verb == "attached") {
    has_attached_ = true;
    return "";
  }
  std::vector<ProcessIndex> ranks;
  KnownStacks stacks;
  for (int rank = 0; words >> rank;) {
    if (rank < 0 || rank >= plan_.ranks()) {
      return text("there is no rank ", rank, "; the job has 0 to ", plan_.ranks() - 1, "\n");
    }
    ranks.push_back(process_at(rank));
    if (std::string addresses; verb != "queues" && std::getline(words, addresses, ';')) {
      stacks[ranks.back()] = places_.stack_from(processes_[ranks.back()], addresses);
    }
  }
  if (verb == "frame" && !stacks.empty()) {
    const Stack& stack = stacks.begin()->second;
    const auto own =
        std::ranges::find_if(stack, [&](const Code& code) { return places_.is_programs(code); });
    return text(own != stack.end() ? own - stack.begin() : 0);
  }
  if (verb == "stacks") {
    const Finding heading{FindingKind::whereabouts, Severity::note,
                          sentence("where the ranks are now")};
    return describe(survey(heading, processes_, places_, Vigil(), stacks), processes_);
  }
  return describe_queues(ranks);
}

std::string Debugger::describe_queues(const std::vector<ProcessIndex>& ranks) {
  std::string lines;
  for (const Process& process : processes_) {
    if (!ranks.empty() && std::ranges::count(ranks, process.index) == 0) {
      continue;
    }
    const Queues queues = decode<Queues>(process.record->queues.encoded.view()).value_or(Queues{});
    Finding list{.summary = sentence(process.mention(), ":")};
    for (const auto& [title, calls] :
         {std::pair("send", &queues.sends), std::pair("receive", &queues.receives)}) {
      for (const ShownCall& call : *calls) {
        list.causes.push_back(
            sentence("  pending ", title, ": ", call.in_words(), location_of(call.where)));
      }
    }
    for (const Sentence& message : queues.messages) {
      list.causes.push_back(sentence("  unexpected message: ", message));
    }
    if (list.causes.empty()) {
      append(list.summary, " nothing is pending");
    }
    list.hints_left_out = queues.left_out;
    places_.complete(list);
    lines += describe(list, processes_) + "\n";
  }
  return lines;
}

void Debugger::stop_at(const std::vector<ProcessIndex>& processes) {
  if (!is_running()) {
    return;
  }
  // The report should come before the prompt.
  for (const auto until = Clock::now() + patience;
       !streams_.is_flushed() && Clock::now() < until;) {
    streams_.carry({}, Clock::now() + 10ms);
  }
  std::vector<ProcessIndex> candidates = processes;
  candidates.insert(candidates.end(), plan_.debugged_ranks.begin(), plan_.debugged_ranks.end());
  const auto chosen = std::ranges::find_if(
      candidates, [&](ProcessIndex process) { return runs_under_gdb(processes_[process]); });
  if (chosen != candidates.end()) {
    processes_[*chosen].signal_program(SIGTRAP);
  }
  in_vain_since_ = Clock::now();
}

bool Debugger::is_any_stopped() const {
  return std::ranges::any_of(processes_, [](const Process& process) {
    return process.is_under_gdb && process.is_live() && status_of(process.program()).is_stopped();
  });
}

void Debugger::look_for_waits_in_vain() {
  const Process* waiter = nullptr;
  bool is_any_running = false;
  for (const Process& process : processes_) {
    if (runs_under_gdb(process)) {
      is_any_running = true;
      const bool waits =
          process.record->queues.is_in_call && status_of(process.program()).state == 'S';
      waiter = waits ? &process : waiter;
    }
  }
  if (!(verdict_.must_end() ? is_any_running : waiter != nullptr && is_any_stopped())) {
    in_vain_since_ = Clock::now();
  } else if (Clock::now() - in_vain_since_ > patience) {
    verdict_.say(verdict_.must_end()
                     ? "the job has failed, and cannot go on; 'quit' ends it"
                     : text(waiter->name(), " waits in MPI while other ranks are stopped; ",
                            "'continue' runs them all"));
    stop_at({});
  }
}

void Debugger::on_child_end(pid_t child) {
  if (child != gdb_) {
    return;
  }
  gdb_ = 0;
  if (std::ranges::any_of(processes_, [](const Process& process) {
        return process.is_under_gdb && process.is_live() &&
               process.record->phase != Phase::finalized;
      })) {
    verdict_.fail_as_foreseen(
        {exit_failed, Finding{.kind = FindingKind::interrupted,
                              .summary = sentence("gdb has ended, and so does the job")}});
  }
}

}  // namespace minimpi
