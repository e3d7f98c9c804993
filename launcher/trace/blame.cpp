#include "trace/blame.hpp"

namespace minimpi {
namespace {

using Span = History::Span;

class Blamer {
 public:
  explicit Blamer(std::vector<Span>& spans) : spans_(spans), is_explained_(spans.size()) {}

  void blame(int waiter, int needed) {
    Span& span = spans_[waiter];
    if (spans_[needed].start <= span.end) {
      is_explained_[waiter] = true;
      if (span.has_waited) {
        wait_for(span, needed);
      }
    }
  }

  void finish() {
    // Backwards, as the polls that fail share the cause of the one that ends their loop.
    std::map<std::pair<int, int>, int> causes;
    for (int index = static_cast<int>(spans_.size()) - 1; index >= 0; --index) {
      Span& span = spans_[index];
      int& cause = causes.try_emplace({span.process, span.thread}, History::none).first->second;
      if (span.is_poll && !is_explained_[index] && cause != History::none) {
        wait_for(span, cause);
      } else if (span.is_stuck || (span.has_waited && !is_explained_[index])) {
        span.waited = span.has_waited ? span.end - span.start : 0;
        span.waited_for = History::none;
      }
      if (!span.is_poll || is_explained_[index]) {
        const auto latest = latest_needed_.find(index);
        cause = latest != latest_needed_.end() ? latest->second : History::none;
      }
    }
  }

  void note_poll(int waiter, int needed) {
    if (spans_[waiter].is_poll && spans_[needed].start <= spans_[waiter].end) {
      int& latest = latest_needed_.try_emplace(waiter, needed).first->second;
      latest = spans_[needed].start > spans_[latest].start ? needed : latest;
    }
  }

 private:
  void wait_for(Span& span, int needed) {
    const std::int64_t waited = std::min(spans_[needed].start, span.end) - span.start;
    if (spans_[needed].process != span.process && waited > span.waited) {
      span.waited = waited;
      span.waited_for = needed;
    }
  }

  std::vector<Span>& spans_;
  std::vector<bool> is_explained_;
  /// For each poll that succeeded, the last span that it needed.
  std::map<int, int> latest_needed_;
};

}  // namespace

std::vector<History::Member>::const_iterator end_of_needed(
    const History& history, const std::vector<History::Member>& members, int span) {
  return std::ranges::upper_bound(
      members, history.spans[span].end, {},
      [&](const History::Member& member) { return history.spans[member.began].start; });
}

void assign_blame(History& history) {
  Blamer blamer(history.spans);
  const auto add = [&](int waiter, int needed) {
    blamer.blame(waiter, needed);
    blamer.note_poll(waiter, needed);
  };
  for (const auto& [waiter, needed] : history.needs) {
    add(waiter, needed);
  }
  for (const std::vector<History::Member>& members : history.collectives) {
    for (const History::Member& member : members) {
      if (const auto end = end_of_needed(history, members, member.concluded);
          end != members.begin()) {
        add(member.concluded, end[-1].began);
      }
    }
  }
  blamer.finish();
}

}  // namespace minimpi
