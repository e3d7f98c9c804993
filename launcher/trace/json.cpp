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

std::string microseconds(std::int64_t nanoseconds) {
  return text(nanoseconds / 1000, ".", text(1000 + nanoseconds % 1000).substr(1));
}

/// Perfetto keeps process 0 for the kernel, and wants thread numbers to be unique in the trace.
std::string track_and_time(const Span& span, std::int64_t time) {
  return text(R"("pid":)", span.process + 1, R"(,"tid":)",
              span.process + 1 + span.thread * max_processes, R"(,"ts":)", microseconds(time));
}

}  // namespace

void write_page(std::ostream& out, const History& history) {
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
  out << R"("command":)" << json_string(history.command) << R"(,"failure":)"
      << json_string(history.failure) << R"(,"cutNote":)" << json_string(history.cut_note)
      << "}</script>\n<script>\n"
      << page_script << "</script>\n";
}

void write_trace_events(std::ostream& out, const History& history) {
  out << R"({"displayTimeUnit":"ns","otherData":{"format":"minimpi trace","version":)"
      << trace_format_version << R"(,"command":)" << json_string(history.command)
      << R"(,"failure":)" << json_string(history.failure) << R"(,"cut":)"
      << json_string(history.cut_note) << R"(},"traceEvents":[)";
  for (int process = 0; process < std::ssize(history.ranks); ++process) {
    out << (process == 0 ? "\n" : ",\n") << R"({"ph":"M","name":"process_name","pid":)"
        << process + 1 << R"(,"args":{"name":"rank )" << history.ranks[process] << R"("}})";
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
