#include "report/prose.hpp"

#include <cstring>
#include <set>

#include "report/table.hpp"

namespace minimpi {
namespace {

using Activity = RankState::Activity;

using Type = Sentence::Part::Type;

std::string lines_of(const std::vector<Cells>& rows, const std::string& first_indent,
                     const char* indent) {
  std::string lines;
  for (const auto& [what, where] : rows) {
    lines +=
        text(lines.empty() ? first_indent : indent, what, where.empty() ? "" : "  ", where, "\n");
  }
  return lines;
}

std::string describe_crash(const UserStack& stack) {
  const std::string call = stack.mpi_call.empty() ? "" : " in " + stack.mpi_call;
  return stack.places.empty()
             ? call
             : text(call, stack.places[0].has_line() ? " at " : ", ", describe(stack.places[0]));
}

/// What a table shows beneath a call. Nothing for one that main made.
std::vector<Cells> rows_beneath(const Callers& callers) {
  std::vector<Cells> rows = callers.size() > 1 ? list_callers(callers) : std::vector<Cells>{};
  if (!rows.empty() && (!callers[0].has_line() || callers[0].function.empty())) {
    rows.erase(rows.begin());  // The call's own row says as much.
  } else if (!rows.empty()) {
    rows[0].second.clear();
  }
  for (Cells& row : rows) {
    row.first.insert(0, "  ");
  }
  return rows;
}

RankRows describe_activity(const RankState& state) {
  const UserStack& stack = state.stack;
  const std::string where = stack.places.empty() ? "" : describe(stack.places[0]);
  // Without a stack, we cannot tell whether it is inside MPI.
  const char* running = where.empty() ? "running" : "computing";
  std::string words = text(
      state.activity == Activity::running ? running : "sleeping, or waiting for input or output",
      state.phase == Phase::before_init ? ", before MPI_Init" : "",
      state.phase == Phase::finalized ? ", after MPI_Finalize" : "");
  if (state.activity == Activity::ended) {
    words = "ended";
  } else if (state.activity == Activity::stopped) {
    words = stack.mpi_call.empty() ? "stopped, or in a debugger" : "stopped in " + stack.mpi_call;
  } else if (!stack.mpi_call.empty()) {
    words = "busy or polling in " + stack.mpi_call;
  }
  return {state.process, {{words, where}}, rows_beneath(stack.places)};
}

/// The callers of a request, as far as they differ from those of the call that waits for it.
Callers without_shared(Callers own, const Callers& waiter) {
  const auto is_same = [](const Place& one, const Place& other) {
    return Place::fields(one) == Place::fields(other);
  };
  const auto differing =
      std::mismatch(own.rbegin(), own.rend() - 1, waiter.rbegin(), waiter.rend(), is_same).first;
  own.erase(differing.base(), own.end());
  return own;
}

RankRows describe_calls(const RankState& state, const std::vector<ShownCall>& calls,
                        const Finding& finding) {
  RankRows rank{state.process, {}, {}};
  const Callers* waiter = nullptr;
  for (ShownCall call : calls) {
    for (ShownArgument& argument : call.arguments) {
      if (argument.made_at != Site::unknown) {
        argument.symbol = describe(argument.in_words(state.process), finding);
      }
    }
    const Callers& callers = finding.places.at(call.where);
    if (call.is_awaited && waiter != nullptr) {
      rank.rows.push_back({"  for ", describe_briefly(without_shared(callers, *waiter)), call});
      continue;
    }
    for (const auto& [what, where] : std::exchange(rank.callers, rows_beneath(callers))) {
      rank.rows.push_back({what, where});  // Those of another thread, or another poll.
    }
    rank.rows.push_back(
        {state.activity == Activity::polling ? "polls " : "", describe(callers[0]), call});
    waiter = &callers;
  }
  return rank;
}

std::vector<RankRows> rows_of(const Finding& finding) {
  std::map<ProcessIndex, std::vector<ShownCall>> calls;
  for (const ShownCall& call : finding.calls) {
    calls[call.where.process].push_back(call);
  }
  std::vector<RankRows> ranks;
  ranks.reserve(finding.states.size());
  for (const RankState& state : finding.states) {
    ranks.push_back(calls.contains(state.process)
                        ? describe_calls(state, calls[state.process], finding)
                        : describe_activity(state));
  }
  return ranks;
}

/// The callers of each call that the sentence names, unless they are `listed` already.
std::string describe_stacks(const Sentence& words, const Finding& finding, const Processes& all,
                            std::set<ProcessSite>& listed) {
  std::string lines;
  for (const Sentence::Part& part : words.parts) {
    if ((part.type != Type::call && part.type != Type::location) ||
        finding.places.at(part.where).size() == 1 || !listed.insert(part.where).second) {
      continue;
    }
    const std::vector<Cells> rows = list_callers(finding.places.at(part.where));
    lines += part.type == Type::location
                 ? lines_of(rows, "  ", "  ")
                 : lines_of(rows,
                            text("  ", part.words, part.words.empty() ? "" : " on ",
                                 all[part.where.process].name(), ", "),
                            "    ");
  }
  return lines;
}

}  // namespace

std::string describe(const Sentence& words, const Finding& finding) {
  std::string prose;
  for (const Sentence::Part& part : words.parts) {
    prose += part.words;
    if (!part.has_place()) {
      continue;
    }
    const Callers& callers = finding.places.at(part.where);
    const bool is_only_function = !callers[0].has_line() && !callers[0].function.empty();
    if (part.type == Type::call) {
      prose += text(" (", describe(callers[0]), ")");
    } else if (part.type == Type::location) {
      prose += text(is_only_function ? " " : " at ", describe(callers[0]));
    } else {
      prose += text(is_only_function ? " made " : " from ", describe_briefly(callers));
    }
  }
  return prose;
}

std::string describe(const Finding& finding, const Processes& all) {
  std::set<ProcessSite> listed;
  std::string prose =
      text(finding.severity == Severity::error ? "error: " : "",
           finding.severity == Severity::warning ? "warning: " : "",
           describe(finding.summary, finding), describe_crash(finding.stack),
           can_be_ignored(finding.kind) ? text(" [", name_of(finding.kind), "]") : "", "\n",
           lines_of(list_callers(finding.stack.places), "  ", "  "));
  if (!finding.states.empty()) {
    prose += tabulate(all, rows_of(finding));
    for (const ShownCall& call : finding.calls) {
      listed.insert(call.where);
    }
  }
  prose += describe_stacks(finding.summary, finding, all, listed);
  for (const Sentence& cause : finding.causes) {
    prose += text(describe(cause, finding), "\n", describe_stacks(cause, finding, all, listed));
  }
  for (const Sentence& hint : finding.hints) {
    prose +=
        text("hint: ", describe(hint, finding), "\n", describe_stacks(hint, finding, all, listed));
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
