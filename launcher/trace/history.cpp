#include "trace/history.hpp"

#include <boost/algorithm/string/join.hpp>
#include <map>
#include <tuple>
#include <unordered_map>

#include "base/encoding.hpp"
#include "report/prose.hpp"
#include "trace/blame.hpp"

namespace minimpi {
namespace {

constexpr int none = History::none;

struct Form {
  const FormRecord* record;
  int site;
  /// The symbol of an unnamed object has its place.
  FormArguments arguments;
  /// Of the latest call, as the next one is likely the same.
  int label = none;
  std::span<const std::int64_t> numbers{};
};

/// One end of a message.
struct MessageEnd {
  /// Sender, receiver, context with source, and tag.
  std::tuple<int, int, std::uint64_t, int> envelope;
  std::int64_t bytes;
  /// The spans in which it was sent or matched, and in which the program saw it complete.
  int began;
  int concluded;
  bool is_cancelled = false;
  /// The first probe that found it.
  int probed = none;
};

/// What a request that has not been concluded stands for.
struct OpenRequest {
  int started = none;
  std::vector<std::pair<std::vector<MessageEnd>*, std::size_t>> ends;
  /// A collective, and a place among its members.
  std::optional<std::pair<std::size_t, std::size_t>> member;
};

std::string describe_arguments(const Form& form) {
  std::vector<std::string> words;
  auto number = form.numbers.begin();
  const std::span parameters = traits_of(form.record->function).parameters();
  for (const auto& [position, shown] : form.arguments) {
    const bool is_number =
        position >= 0 && position < std::ssize(parameters) && number != form.numbers.end();
    words.push_back(
        (is_number ? show({&parameters[position], *number++}).value_or(shown) : shown).describe());
  }
  return boost::join(words, ", ");
}

/// The first member, the context, the number or tag, and which start it is if it is not blocking.
using CollectiveKey = std::tuple<int, std::uint64_t, std::int64_t, int>;

class HistoryReader {
 public:
  HistoryReader(const Processes& processes, Places& places, std::int64_t cut_at,
                bool with_arguments)
      : processes_(processes), places_(places), cut_at_(cut_at), with_arguments_(with_arguments) {}

  void begin_process(int process) {
    process_ = process;
    first_span_ = static_cast<int>(history_.spans.size());
    forms_.clear();
    open_requests_.clear();
    probes_.clear();
    starts_.clear();
    history_.ranks.push_back(processes_[process_at(process)].label());
  }

  void read(const TraceChunk& chunk) {
    const std::size_t used = std::min<std::size_t>(chunk.used, chunk.records.size());
    for (std::size_t at = 0; at < used;) {
      const auto& head = reinterpret_cast<const RecordHead&>(chunk.records[at]);
      at += 8 * head.words;
      if (head.words == 0 || at > used) {
        return;  // A stray write of the program got here.
      }
      if (head.kind == RecordKind::form) {
        add_form(reinterpret_cast<const FormRecord&>(head));
      } else if (head.kind == RecordKind::call) {
        add_call(reinterpret_cast<const CallRecord&>(head));
      } else if (first_span_ + head.owner >= history_.spans.size()) {
        return;
      } else if (head.kind == RecordKind::collective) {
        add_collective(reinterpret_cast<const CollectiveRecord&>(head));
      } else {
        add_request(reinterpret_cast<const RequestRecord&>(head));
      }
    }
  }

  History finish(std::int64_t ended_at) {
    std::int64_t origin = ended_at;
    for (History::Span& span : history_.spans) {
      span.end = span.is_stuck ? std::max(ended_at, span.start) : span.end;
      origin = std::min(origin, span.start);
    }
    name_sites();
    pair_messages();
    for (std::vector<History::Member>& members : history_.collectives) {
      std::ranges::sort(
          members, {}, [&](const History::Member& one) { return history_.spans[one.began].start; });
    }
    assign_blame(history_);
    history_.origin = origin;
    history_.end = ended_at - origin;
    for (History::Span& span : history_.spans) {
      span.start -= origin;
      span.end -= origin;
      History::CallSite& site = history_.sites[history_.labels[span.label].site];
      site.calls += span.repeats;
      site.time += span.end - span.start;
      site.waited += span.waited;
      site.bytes += span.bytes;
    }
    return std::move(history_);
  }

 private:
  void add_form(const FormRecord& record) {
    const std::size_t room = 8 * record.head.words - sizeof record;
    const std::string_view words(reinterpret_cast<const char*>(&record + 1),
                                 std::min<std::size_t>(record.text_length, room));
    FormArguments arguments = decode<FormArguments>(words).value_or(FormArguments{});
    for (auto& [position, shown] : arguments) {
      if (shown.made_at != Site::unknown) {
        Finding object{.summary = shown.in_words(process_at(process_))};
        places_.complete(object);
        shown.symbol = describe(object.summary, object);
      }
    }
    const Callers callers = essential(places_.callers_of({process_at(process_), record.site}));
    const std::string function(function_name(record.function));
    const auto [entry, is_new] =
        sites_.try_emplace({function, describe_briefly(callers, callers.size())}, sites_.size());
    if (is_new) {
      history_.sites.push_back({function, callers});
    }
    forms_.push_back({&record, entry->second, std::move(arguments)});
  }

  /// Each site's place names enough callers to get past a wrapper, and to differ from the others.
  void name_sites() {
    // The map is in the order of whole chains, so those most like a site are its neighbours.
    const auto depth_to_differ = [&](const History::CallSite& site, int other) -> std::size_t {
      const auto& [function, callers] =
          std::tie(history_.sites[other].function, history_.sites[other].callers);
      const auto words = [](const Place& place) { return describe(place); };
      const auto differing = std::ranges::mismatch(site.callers, callers, {}, words, words).in1;
      return function == site.function ? differing - site.callers.begin() + 1 : 1;
    };
    for (auto entry = sites_.begin(); entry != sites_.end(); ++entry) {
      History::CallSite& site = history_.sites[entry->second];
      const auto next = std::next(entry);
      site.place = describe_briefly(
          site.callers,
          std::max({depth_past_wrapper(site.callers),
                    entry != sites_.begin() ? depth_to_differ(site, std::prev(entry)->second) : 1,
                    next != sites_.end() ? depth_to_differ(site, next->second) : 1}));
    }
  }

  void add_call(const CallRecord& record) {
    if (record.start > cut_at_) {
      return;
    }
    Form& form = forms_.at(record.head.owner);
    const std::span numbers(reinterpret_cast<const std::int64_t*>(&record + 1),
                            record.head.words - sizeof record / 8);
    if (form.label == none || (with_arguments_ && !std::ranges::equal(numbers, form.numbers))) {
      form.numbers = numbers;
      const std::string arguments = with_arguments_ ? describe_arguments(form) : "";
      const auto [entry, is_new] =
          labels_.try_emplace(text(form.site, " ", arguments), labels_.size());
      if (is_new) {
        history_.labels.push_back({form.site, arguments});
      }
      form.label = entry->second;
    }
    History::Span span{process_,          record.head.party - 1, form.label, record.repeats,
                       form.record->site, record.start,          record.end};
    span.is_poll = traits_of(form.record->function).polls;
    span.sends = traits_of(form.record->function).send_mode != SendMode::none;
    span.has_waited = record.has_waited;
    span.is_stuck = record.end == 0 || record.end > cut_at_;
    if (form.record->count_index < numbers.size()) {
      const std::int64_t count = std::max<std::int64_t>(numbers[form.record->count_index], 0);
      if (__builtin_mul_overflow(count, form.record->item_bytes, &span.bytes)) {
        span.bytes = 0;
      }
    }
    history_.spans.push_back(span);
  }

  std::size_t collective_of(const CollectiveKey& key) {
    const auto [entry, is_new] = collectives_.try_emplace(key, collectives_.size());
    history_.collectives.resize(collectives_.size());
    return entry->second;
  }

  /// A call that is made of several collectives counts as the first.
  void add_collective(const CollectiveRecord& record) {
    const int span = first_span_ + static_cast<int>(record.head.owner);
    if (int& band = history_.spans[span].band; band == none) {
      band = static_cast<int>(collective_of({record.head.party, record.context, record.number, 0}));
      history_.collectives[band].push_back({span, span});
    }
  }

  void add_request(const RequestRecord& record) {
    const int span = first_span_ + static_cast<int>(record.head.owner);
    const RecordKind kind = record.head.kind;
    if (kind == RecordKind::concluded || kind == RecordKind::cancelled) {
      conclude(record, span);
    } else if (kind == RecordKind::posted) {
      open_requests_[record.request].started = span;
    } else if (kind == RecordKind::joined) {
      // A persistent one has the same label each time that it starts.
      const auto& label = static_cast<const MessageRecord&>(record);
      const int start = ++starts_[{label.context_source, label.tag}];
      const std::size_t index =
          collective_of({record.head.party, label.context_source, label.tag, start});
      open_requests_[record.request] = {
          span, {}, std::pair(index, history_.collectives[index].size())};
      history_.collectives[index].push_back({span, span});
    } else {
      add_message_end(static_cast<const MessageRecord&>(record), span);
    }
  }

  void add_message_end(const MessageRecord& record, int span) {
    const bool is_sent = record.head.kind == RecordKind::sent;
    const int other = record.head.party;
    MessageEnd end{
        {is_sent ? process_ : other, is_sent ? other : process_, record.context_source, record.tag},
        record.bytes,
        span,
        span};
    if (record.head.kind == RecordKind::probed) {
      probes_.try_emplace(end.envelope, span);
      return;
    }
    if (const auto probe = is_sent ? probes_.end() : probes_.find(end.envelope);
        probe != probes_.end()) {
      end.probed = probes_.extract(probe).mapped();
    }
    std::vector<MessageEnd>& ends = is_sent ? sends_ : matches_;
    if (record.request != 0) {
      OpenRequest& open = open_requests_[record.request];
      open.ends.emplace_back(&ends, ends.size());
      open.started = is_sent ? span : open.started;
      end.began = open.started != none ? open.started : span;
    }
    ends.push_back(end);
  }

  void conclude(const RequestRecord& record, int span) {
    const auto entry = open_requests_.extract(record.request);
    if (!entry) {
      return;
    }
    const OpenRequest& open = entry.mapped();
    for (const auto& [ends, index] : open.ends) {
      (*ends)[index].concluded = span;
      (*ends)[index].is_cancelled = record.head.kind == RecordKind::cancelled;
    }
    if (open.member) {
      history_.collectives[open.member->first][open.member->second].concluded = span;
    }
    if (open.started != none && open.started != span) {
      history_.completions.push_back({span, open.started});
    }
  }

  void pair_messages() {
    std::erase_if(sends_, [](const MessageEnd& send) { return send.is_cancelled; });
    std::ranges::stable_sort(sends_, {}, &MessageEnd::envelope);
    std::ranges::stable_sort(matches_, {}, &MessageEnd::envelope);
    auto match = matches_.begin();
    for (const MessageEnd& send : sends_) {
      while (match != matches_.end() && match->envelope < send.envelope) {
        ++match;
      }
      const auto [sender, receiver, context_source, tag] = send.envelope;
      const bool is_received = match != matches_.end() && match->envelope == send.envelope;
      history_.messages.push_back(
          {send.began, is_received ? match->concluded : none, receiver, tag, send.bytes});
      history_.spans[send.began].bytes += send.bytes;
      if (!is_received) {
        continue;
      }
      History::Span& end = history_.spans[match->concluded];
      end.bytes += end.sends ? 0 : send.bytes;
      history_.needs.push_back({match->concluded, send.began});
      if (match->probed != none) {
        history_.needs.push_back({match->probed, send.began});
      }
      if (const History::Span& done = history_.spans[send.concluded];
          done.has_waited || done.is_poll) {
        history_.needs.push_back({send.concluded, match->began});
      }
      ++match;
    }
  }

  const Processes& processes_;
  Places& places_;
  std::int64_t cut_at_;
  bool with_arguments_;
  History history_;
  std::map<std::pair<std::string, std::string>, int> sites_;
  std::unordered_map<std::string, int> labels_;
  std::map<CollectiveKey, std::size_t> collectives_;
  std::vector<MessageEnd> sends_;
  std::vector<MessageEnd> matches_;

  // Of the process being read.
  int process_ = 0;
  int first_span_ = 0;
  std::vector<Form> forms_;
  std::unordered_map<std::uint64_t, OpenRequest> open_requests_;
  std::map<decltype(MessageEnd::envelope), int> probes_;
  std::map<std::pair<std::uint64_t, int>, int> starts_;
};

}  // namespace

History read_history(std::span<const TraceChunk> chunks, const Processes& processes, Places& places,
                     std::int64_t ended_at, bool is_cut_there, bool with_arguments) {
  std::map<int, std::vector<const TraceChunk*>> by_process;
  for (const TraceChunk& chunk : chunks) {
    by_process[chunk.process].push_back(&chunk);
  }
  HistoryReader reader(processes, places, is_cut_there ? ended_at : INT64_MAX, with_arguments);
  for (const Process& process : processes) {
    reader.begin_process(number_of(process.index));
    for (const TraceChunk* chunk : by_process[number_of(process.index)]) {
      reader.read(*chunk);
    }
  }
  return reader.finish(ended_at);
}

}  // namespace minimpi
