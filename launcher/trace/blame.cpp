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

/// Who waits for whom at one moment. The processes form trees, whose roots wait for nobody.
class WaitForest {
 public:
  explicit WaitForest(std::size_t processes) : nodes_(processes) {}

  /// Only a process's first thread passes blame on. Nor does a wait that would close a cycle.
  void begin(const Span& span, int cause, std::int64_t now) {
    if (span.thread == 0 && nodes_[span.process].wait == nullptr &&
        root_of(cause) != span.process) {
      add(span.process, 0, now);
      nodes_[span.process].wait = &span;
      nodes_[span.process].cause = cause;
      add(cause, nodes_[span.process].behind + 1, now);
    } else {
      nodes_[cause].blame -= now;
    }
  }

  void end(const Span& span, int cause, std::int64_t now) {
    if (Node& node = nodes_[span.process]; node.wait == &span) {
      add(cause, -node.behind - 1, now);
      node.wait = nullptr;
      node.since = now;
    } else {
      nodes_[cause].blame += now;
    }
  }

  [[nodiscard]] std::int64_t blame_of(std::size_t process) const { return nodes_[process].blame; }

 private:
  struct Node {
    const Span* wait = nullptr;
    int cause = History::none;
    /// How many wait for it, directly or not.
    std::int64_t behind = 0;
    /// Counted up to `since`.
    std::int64_t blame = 0;
    std::int64_t since = 0;
  };

  [[nodiscard]] int root_of(int process) const {
    while (nodes_[process].wait != nullptr) {
      process = nodes_[process].cause;
    }
    return process;
  }

  /// Changes how many are behind the process, and so behind all that it waits for.
  void add(int process, std::int64_t waiters, std::int64_t now) {
    for (; nodes_[process].wait != nullptr; process = nodes_[process].cause) {
      nodes_[process].behind += waiters;
    }
    Node& root = nodes_[process];
    root.blame += root.behind * (now - std::exchange(root.since, now));
    root.behind += waiters;
  }

  std::vector<Node> nodes_;
};

}  // namespace

std::vector<std::int64_t> trace_blame_to_roots(const History& history) {
  // At one time, ends come before beginnings.
  std::vector<std::tuple<std::int64_t, bool, const Span*>> events;
  for (const Span& span : history.spans) {
    if (span.waited_for != History::none) {
      events.emplace_back(span.start, true, &span);
      events.emplace_back(span.start + span.waited, false, &span);
    }
  }
  std::ranges::sort(events);
  WaitForest forest(history.ranks.size());
  for (const auto& [time, begins, span] : events) {
    const int cause = history.spans[span->waited_for].process;
    begins ? forest.begin(*span, cause, time) : forest.end(*span, cause, time);
  }
  std::vector<std::int64_t> blame;
  while (blame.size() < history.ranks.size()) {
    blame.push_back(forest.blame_of(blame.size()));
  }
  return blame;
}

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
