#include "report/prose.hpp"

#include <cstring>
#include <filesystem>

#include "report/table.hpp"

namespace minimpi {
namespace {

using Activity = RankState::Activity;

constexpr int most_frames_shown = 8;

std::string describe_crash(const UserStack& stack) {
  std::string words = stack.mpi_call.empty() ? "" : " in " + stack.mpi_call;
  if (stack.places.empty()) {
    return words;
  }
  const Place& innermost = stack.places[0];
  words += text(innermost.line.empty() ? ", " : " at ", describe(innermost));
  for (int depth = 0; depth < std::min<int>(most_frames_shown, std::ssize(stack.places)); ++depth) {
    const Place& place = stack.places[depth];
    words += text(depth == 0 ? "\n  in " : "\n  called from ",
                  place.function.empty() ? "a function" : place.function,
                  place.line.empty() ? "" : "  ", place.line);
  }
  return words;
}

Row describe_activity(const RankState& state) {
  const UserStack& stack = state.stack;
  const std::string where = stack.places.empty() ? "" : describe(stack.places[0]);
  if (state.activity == Activity::ended) {
    return {"ended"};
  }
  if (state.activity == Activity::stopped) {
    return {"stopped, or in a debugger", where};
  }
  if (!stack.mpi_call.empty()) {
    return {"busy or polling in " + stack.mpi_call, where};
  }
  // Without a stack, we cannot tell whether it is inside MPI.
  const char* running = where.empty() ? "running" : "computing";
  return {text(state.activity == Activity::running ? running
                                                   : "sleeping, or waiting for input or output",
               state.phase == Phase::before_init ? ", before MPI_Init" : "",
               state.phase == Phase::finalized ? ", after MPI_Finalize" : ""),
          where};
}

std::vector<RankRows> rows_of(const Finding& finding) {
  std::map<ProcessIndex, std::vector<Row>> calls;
  for (const ShownCall& call : finding.calls) {
    calls[call.where.process].push_back(
        {call.is_awaited ? "  for " : "", describe(finding.places.at(call.where)), call});
  }
  std::vector<RankRows> ranks;
  ranks.reserve(finding.states.size());
  for (const RankState& state : finding.states) {
    ranks.push_back({state.process, state.activity == Activity::waiting
                                        ? calls[state.process]
                                        : std::vector{describe_activity(state)}});
  }
  return ranks;
}

}  // namespace

std::string describe(const Place& place) {
  if (!place.line.empty()) {
    return place.line;
  }
  if (!place.function.empty()) {
    return "in " + place.function;
  }
  const std::string file = std::filesystem::path(place.code.file).filename();
  const auto* offset = reinterpret_cast<const void*>(place.code.offset);
  return file.empty() ? "an unknown place" : text(file, "+", offset);
}

std::string describe(const Sentence& words, const Finding& finding) {
  std::string prose;
  for (const Sentence::Part& part : words.parts) {
    prose += part.words;
    if (part.type == Sentence::Part::Type::call) {
      prose += text(" (", describe(finding.places.at(part.where)), ")");
    } else if (part.type == Sentence::Part::Type::location) {
      const Place& place = finding.places.at(part.where);
      const bool is_only_function = place.line.empty() && !place.function.empty();
      prose += text(is_only_function ? " " : " at ", describe(place));
    }
  }
  return prose;
}

std::string describe(const Finding& finding, const Processes& all) {
  std::string prose = text(finding.severity == Severity::error ? "error: " : "",
                           finding.severity == Severity::warning ? "warning: " : "",
                           describe(finding.summary, finding), describe_crash(finding.stack), "\n");
  if (!finding.states.empty()) {
    prose += tabulate(all, rows_of(finding));
  }
  for (const Sentence& cause : finding.causes) {
    prose += text(describe(cause, finding), "\n");
  }
  for (const Sentence& hint : finding.hints) {
    prose += text("hint: ", describe(hint, finding), "\n");
  }
  if (finding.hints_left_out > 0) {
    prose += text("(and ", finding.hints_left_out, " more)\n");
  }
  if (finding.states.empty()) {
    prose.pop_back();  // The trace keeps this text, where only a table ends in a line end.
  }
  return prose;
}

std::string describe_signal(int number) {
  const char* name = sigabbrev_np(number);
  return text("signal ", number, " (", name != nullptr ? text("SIG", name, ": ") : "",
              strsignal(number), ")");
}

}  // namespace minimpi
