#include "trace/recording.hpp"

#include <unistd.h>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "trace/formats.hpp"

namespace minimpi {
namespace {

[[noreturn]] void refuse_trace(int exit_code, const std::string& path) {
  throw Refusal(exit_code, "cannot write the trace '", path, "': ", std::strerror(errno));
}

/// The latest span of that call which had begun by then, or else its first.
std::optional<int> find_span(const History& history, const ShownCall& call,
                             Clock::time_point time) {
  const std::int64_t by =
      history.is_simulated ? 0 : time.time_since_epoch().count() - history.origin;
  std::optional<int> found;
  for (const History::Span& span : std::ranges::equal_range(
           history.spans, number_of(call.where.process), {}, &History::Span::process)) {
    if (span.site == call.where.site && (!found || span.start <= by)) {
      found = &span - history.spans.data();
    }
  }
  return found;
}

/// The one process that never came back to MPI, of those that were waited for. Only a finding about
/// the whole job tells which those are.
int find_awaited(std::vector<History::Ending> endings, const Finding& failure) {
  std::erase_if(endings, [&](const History::Ending& ending) {
    return !failure.states.empty() && !failure.awaited.contains(process_at(ending.process));
  });
  return endings.size() == 1 ? endings[0].process : History::none;
}

void add_aftermath(History& history, const Aftermath& aftermath, const Processes& processes,
                   bool is_cut) {
  history.failure = aftermath.failure ? aftermath.failure->prose : "";
  for (const auto& [finding, prose, time] : aftermath.shown) {
    if (can_be_ignored(finding.kind)) {
      History::Remark& remark = history.remarks.emplace_back(History::Remark{prose, {}});
      for (const ShownCall& call : finding.calls) {
        if (const auto span = find_span(history, call, time)) {
          remark.spans.push_back(*span);
        }
      }
    }
  }
  for (const Process& process : processes) {
    const auto own = std::ranges::equal_range(history.spans, number_of(process.index), {},
                                              &History::Span::process);
    if (!is_cut && process.record->phase == Phase::running && !own.empty() &&
        std::ranges::none_of(own, &History::Span::is_stuck)) {
      const Finding* failure = aftermath.failure ? &aftermath.failure->finding : nullptr;
      const bool is_cause = failure != nullptr && failure->states.empty() &&
                            !failure->ranks.empty() && failure->ranks[0] == process.index;
      history.endings.push_back({number_of(process.index),
                                 is_cause ? std::string(name_of(failure->kind)) : "still running"});
    }
  }
  // A simulated clock stands still until its rank calls MPI, so there nobody has waited.
  if (aftermath.failure && !history.is_simulated) {
    history.awaited_in_vain = find_awaited(history.endings, aftermath.failure->finding);
  }
}

}  // namespace

void prepare_recording(const JobPlan& plan, const Segment& segment) {
  if (const std::string& path = plan.trace_path; !path.empty()) {
    const bool is_new = access(path.c_str(), F_OK) != 0;
    if (!std::ofstream(path, std::ios::app)) {
      refuse_trace(exit_bad_usage, path);
    }
    if (is_new) {
      unlink(path.c_str());
    }
  }
  Header& header = segment.header();
  header.settings.trace_bytes = std::uint64_t{1} * plan.trace_mebibytes << 20;
  header.tools.trace_place = segment.allocate(static_cast<Count>(header.settings.trace_bytes));
}

void show_recording(const JobPlan& plan, const Segment& segment, const Processes& processes,
                    Places& places, Clock::time_point ended_at, const Aftermath& aftermath,
                    const std::function<void(const std::string&)>& say) {
  const Header& header = segment.header();
  const auto region =
      map_shared(segment.descriptor(), header.tools.trace_place, header.settings.trace_bytes);
  const auto& trace = *static_cast<const TraceHeader*>(region.get_address());
  const std::span room(static_cast<const TraceChunk*>(region.get_address()) + 1,
                       region.get_size() / trace_chunk_bytes - 1);
  History history = read_history(
      room.first(std::min<std::size_t>(trace.chunks_taken, room.size())), processes, places,
      plan.is_simulated() ? header.tools.simulated_until + 1
                          : aftermath.as_of.value_or(ended_at).time_since_epoch().count(),
      aftermath.as_of.has_value(), !plan.trace_path.empty());
  history.command = boost::join(plan.programs[0].words, " ");
  history.is_simulated = plan.is_simulated();
  history.is_crowded = !plan.is_simulated() && plan.ranks() > header.settings.cores;
  history.scaling = plan.scaled;
  if (!plan.scaling.empty() && !aftermath.failure) {
    history.scaling.push_back({plan.ranks(), header.tools.simulated_until});
  }
  add_aftermath(history, aftermath, processes, trace.full_at != 0);
  const Analysis analysis = analyse(history);

  if (header.tools.test_cases > 0) {  // Their launchers have recorded them.
    const std::filesystem::path path = plan.trace_path;
    if (!path.empty()) {
      say(text("the traces of the cases are in ", (path.parent_path() / path.stem()).string(), "-*",
               path.extension().string()));
    }
    if (history.spans.empty()) {
      return;
    }
  }
  if (history.spans.empty()) {
    say("warning: no MPI call was recorded");
  } else if (plan.prints_profile) {
    say(describe_profile(history, analysis));
  }
  if (trace.full_at != 0) {
    history.cut_note =
        text("recording stopped after ", history.spans.size(), " calls, at the limit of ",
             plan.trace_mebibytes, " MiB; --trace-limit raises it");
    say("warning: " + history.cut_note);
  }
  if (!plan.trace_path.empty()) {
    std::ofstream file(plan.trace_path);
    boost::iends_with(plan.trace_path, ".json") ? write_trace_events(file, history)
                                                : write_page(file, history, analysis);
    if (!file.flush()) {
      refuse_trace(exit_failed, plan.trace_path);
    }
  }
}

}  // namespace minimpi
