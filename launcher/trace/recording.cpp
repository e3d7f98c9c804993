#include "trace/recording.hpp"

#include <unistd.h>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>
#include <fstream>

#include "trace/formats.hpp"

namespace minimpi {
namespace {

[[noreturn]] void refuse_trace(int exit_code, const std::string& path) {
  throw Refusal(exit_code, "cannot write the trace '", path, "': ", std::strerror(errno));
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
  header.trace_place = segment.allocate(static_cast<Count>(header.settings.trace_bytes));
}

void show_recording(const JobPlan& plan, const Segment& segment, const Processes& processes,
                    Places& places, Clock::time_point ended_at, const std::string& failure,
                    const std::function<void(const std::string&)>& say) {
  const Header& header = segment.header();
  const auto region =
      map_shared(segment.descriptor(), header.trace_place, header.settings.trace_bytes);
  const auto& trace = *static_cast<const TraceHeader*>(region.get_address());
  const std::span room(static_cast<const TraceChunk*>(region.get_address()) + 1,
                       region.get_size() / trace_chunk_bytes - 1);
  History history = read_history(
      room.first(std::min<std::size_t>(trace.chunks_taken, room.size())), processes, places,
      plan.is_simulated() ? header.simulated_until + 1 : ended_at.time_since_epoch().count(),
      !plan.trace_path.empty());
  history.command = boost::join(plan.programs[0].words, " ");
  history.failure = failure;

  if (history.spans.empty()) {
    say("warning: no MPI call was recorded");
  } else if (plan.prints_profile) {
    say(describe_profile(history));
  }
  if (trace.full_at != 0) {
    history.cut_note =
        text("recording stopped after ", history.spans.size(), " calls, at the limit of ",
             plan.trace_mebibytes, " MiB; --trace-limit raises it");
    say("warning: " + history.cut_note);
  }
  if (!plan.trace_path.empty()) {
    std::ofstream file(plan.trace_path);
    (boost::iends_with(plan.trace_path, ".json") ? write_trace_events : write_page)(file, history);
    if (!file.flush()) {
      refuse_trace(exit_failed, plan.trace_path);
    }
  }
}

}  // namespace minimpi
