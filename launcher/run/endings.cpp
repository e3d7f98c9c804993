#include "run/endings.hpp"

#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <ranges>

#include "job/plan.hpp"

namespace minimpi {
namespace {

constexpr int most_frames_shown = 8;

std::string describe_stack(const UserStack& user) {
  std::string words = user.mpi_call.empty() ? "" : " in " + user.mpi_call;
  if (user.places.empty()) {
    return words;
  }
  const Place& innermost = user.places[0];
  words += text(innermost.line.empty() ? ", " : " at ", innermost.describe());
  for (int depth = 0; depth < std::min<int>(most_frames_shown, std::ssize(user.places)); ++depth) {
    const Place& place = user.places[depth];
    words += text(depth == 0 ? "\n  in " : "\n  called from ",
                  place.function.empty() ? "a function" : place.function,
                  place.line.empty() ? "" : "  ", place.line);
  }
  return innermost.line.empty() ? words + "\nhint: build with -g to see files and lines" : words;
}

}  // namespace

std::string describe_signal(int number) {
  const char* name = sigabbrev_np(number);
  return text("signal ", number, " (", name != nullptr ? text("SIG", name, ": ") : "",
              strsignal(number), ")");
}

std::optional<Failure> judge_ending(const Process& process, int status, const Crash& crash,
                                    Places& places) {
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : exit_code_of_signal(WTERMSIG(status));
  const Phase phase = process.record->phase;
  const bool is_unfinished = phase == Phase::running;
  const auto failure = [&](int exit_code, const auto&... parts) {
    return Failure{exit_code, text(process.name(), " ", parts...)};
  };

  // A shell passes a crash on as an exit code, or hides it behind its next command.
  const bool is_wrapped = process.program() != process.child;
  if (crash.signal != 0 &&
      (code == exit_code_of_signal(crash.signal) || (is_wrapped && is_unfinished && code == 0))) {
    return failure(exit_code_of_signal(crash.signal), "crashed with ",
                   describe_signal(crash.signal), describe_stack(places.follow(crash.stack)));
  }
  if (WIFSIGNALED(status)) {
    return failure(code, "was killed by ", describe_signal(WTERMSIG(status)),
                   WTERMSIG(status) == SIGKILL
                       ? "\nhint: if nobody sent it, the rank met the limit on memory of this "
                         "machine or container"
                       : "");
  }
  if (code != 0) {
    return failure(code, "exited with code ", code,
                   is_unfinished ? ", without calling MPI_Finalize" : "");
  }
  if (is_unfinished) {
    return failure(exit_failed, "exited without calling MPI_Finalize");
  }
  return std::nullopt;
}

}  // namespace minimpi
