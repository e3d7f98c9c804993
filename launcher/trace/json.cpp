#include <nlohmann/json.hpp>

#include "report/callers.hpp"
#include "trace/formats.hpp"
#include "trace/page_parts.hpp"

namespace minimpi {
namespace {

using Span = History::Span;

/// Raise this when the meaning of a field in the trace events changes.
constexpr int trace_format_version = 1;

/// A JSON string, which is safe inside a script element too. Bytes that are no UTF-8 become U+FFFD.
std::string json_string(const std::string& words) {
  std::string safe;
  for (const char letter :
       nlohmann::json(words).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace)) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

/// Writes `"name":[...],` with one value for each item. Columns make a far smaller page than
/// objects.
template <class Items, class Value>
void write_column(std::ostream& out, const char* name, const Items& items, Value value) {
  out << '"' << name << "\":[";
  const char* separator = "";
  for (const auto& item : items) {
    const auto& cell = std::invoke(value, item);
    out << std::exchange(separator, ",");
    if constexpr (std::is_same_v<decltype(cell), const std::string&>) {
      out << json_string(cell);
    } else {
      out << cell;
    }
  }
  out << "],\n";
}

void write_analysis(std::ostream& out, const Analysis& analysis) {
  write_column(out, "rankLife", analysis.ranks, &Analysis::Rank::life);
  write_column(out, "rankInMpi", analysis.ranks, &Analysis::Rank::in_mpi);
  write_column(out, "rankWaited", analysis.ranks, &Analysis::Rank::waited);
  write_column(out, "rankKept", analysis.ranks, &Analysis::Rank::kept_others);
  // The page draws only where the path goes from one lane to another.
  std::vector<Analysis::Stretch> legs;
  for (const Analysis::Stretch& stretch : analysis.path) {
    if (!legs.empty() && stretch.span - legs.back().span == (stretch.is_computing ? 1 : 0)) {
      legs.back() = {stretch.span, false, legs.back().start, stretch.end};
    } else {
      legs.push_back(stretch);
    }
  }
  write_column(out, "pathSpan", legs, &Analysis::Stretch::span);
  write_column(out, "pathStart", legs, &Analysis::Stretch::start);
  write_column(out, "pathEnd", legs, &Analysis::Stretch::end);
  write_column(out, "shareSite", analysis.path_shares, &Analysis::Share::site);
  write_column(out, "shareIsComputing", analysis.path_shares, &Analysis::Share::is_computing);
  write_column(out, "shareTime", analysis.path_shares, &Analysis::Share::time);
  out << R"("efficiency":)" << json_string(analysis.efficiency) << R"(,"culprit":)"
      << json_string(analysis.culprit) << ",\n";
}

std::string microseconds(std::int64_t nanoseconds) {
  return text(nanoseconds / 1000, ".", text(1000 + nanoseconds % 1000).substr(1));
}

/// Perfetto keeps process 0 for the kernel, and wants thread numbers to be unique in the trace.
std::string track_and_time(const Span& span, std::int64_t time) {
  return text(R"("pid":)", span.process + 1, R"(,"tid":)",
              span.process + 1 + span.thread * max_processes, R"(,"ts":)", microseconds(time));
}

}  // namespace

void write_page(std::ostream& out, const History& history, const Analysis& analysis) {
  using Site = History::CallSite;
  using Message = History::Message;
  out << page_markup << R"(<script id="data" type="application/json">{)";
  write_column(out, "ranks", history.ranks, std::identity{});
  write_column(out, "siteFunction", history.sites, &Site::function);
  write_column(out, "sitePlace", history.sites, &Site::place);
  write_column(out, "siteCalls", history.sites, &Site::calls);
  write_column(out, "siteTime", history.sites, &Site::time);
  write_column(out, "siteWaited", history.sites, &Site::waited);
  write_column(out, "siteBytes", history.sites, &Site::bytes);
  write_column(out, "labelSite", history.labels, &History::Label::site);
  write_column(out, "labelArguments", history.labels, &History::Label::arguments);
  write_column(out, "process", history.spans, &Span::process);
  write_column(out, "thread", history.spans, &Span::thread);
  write_column(out, "label", history.spans, &Span::label);
  write_column(out, "repeats", history.spans, &Span::repeats);
  write_column(out, "start", history.spans, &Span::start);
  write_column(out, "length", history.spans,
               [](const Span& span) { return span.end - span.start; });
  write_column(out, "waited", history.spans, &Span::waited);
  write_column(out, "waitedFor", history.spans, &Span::waited_for);
  write_column(out, "band", history.spans, &Span::band);
  write_column(out, "isStuck", history.spans, &Span::is_stuck);
  write_column(out, "sendSpan", history.messages, &Message::send_span);
  write_column(out, "receiveSpan", history.messages, &Message::receive_span);
  write_column(out, "receiver", history.messages, &Message::receiver);
  write_column(out, "bytes", history.messages, &Message::bytes);
  write_column(out, "tag", history.messages, &Message::tag);
  write_column(out, "completer", history.completions, &History::Need::waiter);
  write_column(out, "completed", history.completions, &History::Need::needed);
  write_column(out, "endedProcess", history.endings, &History::Ending::process);
  write_column(out, "endedHow", history.endings, &History::Ending::words);
  write_column(out, "finding", history.remarks, &History::Remark::prose);
  write_column(out, "findingSpans", history.remarks,
               [](const History::Remark& remark) { return nlohmann::json(remark.spans); });
  write_column(out, "scalingRanks", history.scaling, &ScalingPoint::ranks);
  write_column(out, "scalingTime", history.scaling, &ScalingPoint::time);
  write_analysis(out, analysis);
  out << R"("end":)" << history.end << R"(,"isSimulated":)" << history.is_simulated
      << R"(,"crowdedNote":)" << json_string(history.is_crowded ? crowded_note : "");
  out << R"(,"command":)" << json_string(history.command) << R"(,"failure":)"
      << json_string(history.failure) << R"(,"cutNote":)" << json_string(history.cut_note)
      << "}</script>\n<script>\n"
      << page_script << "</script>\n";
}

void write_trace_events(std::ostream& out, const History& history) {
  out << R"({"displayTimeUnit":"ns","otherData":{"format":"minimpi trace","version":)"
      << trace_format_version << R"(,"command":)" << json_string(history.command)
      << R"(,"failure":)" << json_string(history.failure) << R"(,"cut":)"
      << json_string(history.cut_note) << ",";
  write_column(out, "findings", history.remarks, &History::Remark::prose);
  out << R"("simulated":)" << (history.is_simulated ? "true" : "false") << R"(},"traceEvents":[)";
  for (int process = 0; process < std::ssize(history.ranks); ++process) {
    out << (process == 0 ? "\n" : ",\n") << R"({"ph":"M","name":"process_name","pid":)"
        << process + 1 << R"(,"args":{"name":"rank )" << history.ranks[process]
        << (history.is_simulated ? " (simulated time)" : "") << R"("}})";
  }
  std::vector<std::string> openings;
  openings.reserve(history.labels.size());
  for (const auto& [site, arguments] : history.labels) {
    const Callers& callers = history.sites[site].callers;
    openings.push_back(
        text(",\n", R"({"ph":"X","cat":"mpi","name":)", json_string(history.sites[site].function),
             R"(,"args":{"arguments":)", json_string(arguments), R"(,"source":)",
             json_string(describe(callers[0])),
             callers.size() > 1
                 ? text(R"(,"callers":)", json_string(describe_briefly(callers, callers.size())))
                 : ""));
  }
  for (const Span& span : history.spans) {
    out << openings[span.label] << R"(,"bytes":)" << span.bytes << R"(,"waited_us":)"
        << microseconds(span.waited) << (span.repeats > 1 ? text(R"(,"calls":)", span.repeats) : "")
        << (span.is_stuck ? R"(,"stuck":true},)" : "},") << track_and_time(span, span.start)
        << R"(,"dur":)" << microseconds(span.end - span.start) << '}';
  }
  std::size_t number = 0;
  for (const History::Message& message : history.messages) {
    if (message.receive_span != History::none) {
      const Span& from = history.spans[message.send_span];
      const Span& to = history.spans[message.receive_span];
      const std::string flow =
          text(",\n", R"({"cat":"message","name":"message","id":)", ++number, R"(,"args":{"tag":)",
               message.tag, R"(,"bytes":)", message.bytes, "},");
      // Each end belongs to the slice that encloses its time.
      out << flow << R"("ph":"s",)" << track_and_time(from, from.start) << '}' << flow
          << R"("ph":"f","bp":"e",)" << track_and_time(to, std::max(to.start, to.end - 1)) << '}';
    }
  }
  out << "\n]}\n";
}

}  // namespace minimpi
