#include "run/endings.hpp"

#include <sys/wait.h>

#include <csignal>

#include "report/prose.hpp"
#include "segment/presence.hpp"
#include "system/proc.hpp"

namespace minimpi {
namespace {

template <class... Pieces>
Finding ending(const Process& process, FindingKind kind, int code, const Pieces&... pieces) {
  return {.kind = kind,
          .summary = sentence(process.mention(), " ", pieces...),
          .code = code,
          .ranks = {process.index}};
}

}  // namespace

void Endings::on_crash(const Process& process, int signal, Stack stack) {
  crashes_[process.index] = {signal, std::move(stack)};
}

Failure Endings::describe_crash(const Process& process) {
  const Crash& crash = crashes_[process.index];
  Finding finding = ending(process, FindingKind::crash, crash.signal, "crashed with ",
                           describe_signal(crash.signal));
  finding.stack = places_.follow(crash.stack);
  if (const ChainNumber script = process.record->crashed_script_chain;
      script != ChainNumber::none) {
    finding.stack.places = places_.callers_of({process.index, site_of(script)});
  }
  if (!finding.stack.places.empty() && finding.stack.places[0].line == 0) {
    finding.hints.emplace_back("build with -g to see files and lines");
  }
  return Failure{exit_code_of_signal(crash.signal), std::move(finding)};
}

void Endings::on_end(Process& process, int status) {
  auto failure = verdict_.must_end() ? std::nullopt : judge(process, status);
  process.child = 0;
  process.record->has_ended = true;
  crashes_.erase(process.index);
  vanished_.erase(process.index);
  --segment_.header().live_processes;
  // A script may have left its program running.
  if (process.record->phase == Phase::finalized && segment_.mailbox(process.index).heap.count > 0 &&
      Presence::of(process.index, segment_.descriptor()).holder() == no_process) {
    segment_.release_heap(process.index);
  }
  if (failure && (WIFSIGNALED(status) || process.record->phase != Phase::finalized)) {
    verdict_.fail(std::move(*failure));
  } else if (failure) {
    verdict_.fail_after_finalize(process.index, std::move(*failure));
  }
}

void Endings::look_for_quiet_ends() {
  std::set<int> worlds_with_mpi;
  for (const Process& process : processes_) {
    if (process.record->phase == Phase::running) {
      worlds_with_mpi.insert(process.world);
    }
  }
  for (Process& process : processes_) {
    const Phase phase = process.record->phase;
    if (!process.is_live() && phase == Phase::before_init &&
        (worlds_with_mpi.contains(process.world) || process.world > 0)) {
      return verdict_.fail(
          {exit_failed, ending(process, FindingKind::no_init, 0,
                               "exited without calling MPI_Init, while other ranks wait for it")});
    }
    if (process.is_live() && process.is_adopted && status_of(process.child).has_ended()) {
      on_end(process, 0);
    }
    // A wrapper script gets until the next look to pass on its program's exit code.
    if (!process.is_live() || phase != Phase::running || process.program() == process.child ||
        !status_of(process.program()).has_ended()) {
      vanished_.erase(process.index);
    } else if (!vanished_.insert(process.index).second) {
      if (auto failure = judge(process, 0)) {
        return verdict_.fail(std::move(*failure));
      }
    }
  }
}

std::optional<Failure> Endings::judge(const Process& process, int status) {
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : exit_code_of_signal(WTERMSIG(status));
  const bool is_unfinished = process.record->phase == Phase::running;

  // A shell passes a crash on as an exit code, or hides it behind its next command.
  const bool is_wrapped = process.program() != process.child;
  if (const Crash& crash = crashes_[process.index];
      crash.signal != 0 &&
      (code == exit_code_of_signal(crash.signal) || (is_wrapped && is_unfinished && code == 0))) {
    return describe_crash(process);
  }
  if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    Finding finding =
        ending(process, FindingKind::killed, signal, "was killed by ", describe_signal(signal));
    if (signal == SIGKILL) {
      finding.hints.emplace_back(
          "if nobody sent it, the rank met the limit on memory of this machine or container");
    }
    return Failure{code, std::move(finding)};
  }
  if (code != 0) {
    return Failure{code, ending(process, FindingKind::exit, code, "exited with code ", code,
                                is_unfinished ? ", without calling MPI_Finalize" : "")};
  }
  if (is_unfinished) {
    return Failure{exit_failed, ending(process, FindingKind::no_finalize, 0,
                                       "exited without calling MPI_Finalize")};
  }
  return std::nullopt;
}

}  // namespace minimpi
