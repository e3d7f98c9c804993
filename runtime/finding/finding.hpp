// The one record of all that is reported about a job: the checker's mistakes, deadlocks, crashes,
// fatal errors and time-outs. A rank or the launcher makes it; the launcher adds the places, and
// turns it into prose last.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "base/call.hpp"
#include "base/sentence.hpp"
#include "finding/kind.hpp"
#include "finding/place.hpp"
#include "segment/record.hpp"

namespace minimpi {

enum class Severity : std::uint8_t {
  note,
  /// Wrong, but harmless in this run. Only --check=strict fails the job for it.
  warning,
  /// Fails the job, but lets it go on.
  error,
  /// Is why the job ended as it did.
  fatal,
};

struct ShownCall {
  FunctionId function = FunctionId::none;
  ProcessSite where{};
  /// Empty if the call is over and they were not kept.
  ShownArguments arguments{};
  /// It made a request, for which the call before it in the list waits.
  bool is_awaited = false;

  /// "MPI_Recv(count=1, MPI_INT, source=1, tag=7, MPI_COMM_WORLD)"
  [[nodiscard]] Sentence in_words() const {
    return call_in_words(function, arguments, where.process);
  }
  static auto fields(auto& self) {
    return std::tie(self.function, self.where, self.arguments, self.is_awaited);
  }
};

/// What a process was doing when the launcher looked.
struct RankState {
  enum class Activity : std::uint8_t {
    /// Asleep in MPI, in those of the finding's calls that are its own.
    waiting,
    /// It makes those calls again and again.
    polling,
    running,
    /// Asleep for some reason of its own.
    sleeping,
    /// By a signal or a debugger.
    stopped,
    ended,
  };

  ProcessIndex process;
  Activity activity;
  Phase phase = Phase::running;
  UserStack stack{};
};

struct Finding {
  FindingKind kind{};
  Severity severity = Severity::fatal;
  /// What happened. From a rank it lacks its subject, and the launcher puts "rank N " before it.
  Sentence summary{};
  /// The MPI error code, the exit code, MPI_Abort's code or the signal, for those kinds.
  int code = 0;
  std::vector<ShownCall> calls{};
  /// What to try.
  std::vector<Sentence> hints{};

  // The launcher fills in the rest.
  /// The processes that it concerns, starting with the one that it happened in, if there is one.
  std::vector<ProcessIndex> ranks{};
  /// For each site in the calls and the sentences. None is empty.
  std::map<ProcessSite, Callers> places{};
  /// Of a crash.
  UserStack stack{};
  /// Of every process, if it is about the whole job.
  std::vector<RankState> states{};
  /// Why the ranks wait, such as a cycle.
  std::vector<Sentence> causes{};
  std::size_t hints_left_out = 0;
  /// The processes that some call waits for.
  std::set<ProcessIndex> awaited{};
  /// Ranks of which each waits for the next.
  std::vector<ProcessIndex> cycle{};
  /// See Waiting.
  std::vector<ShownCall> unbuffered{};

  /// What a rank sends.
  static auto fields(auto& self) {
    return std::tie(self.kind, self.severity, self.summary, self.code, self.calls, self.hints);
  }
};

}  // namespace minimpi
