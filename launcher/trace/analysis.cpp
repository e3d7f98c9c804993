#include "trace/analysis.hpp"

#include <numeric>

#include "trace/amounts.hpp"
#include "trace/blame.hpp"

namespace minimpi {
namespace {

using Span = History::Span;
using Time = std::int64_t;

/// For each span, the one before it on its thread.
std::vector<int> link_spans(const History& history) {
  std::vector<int> previous;
  std::map<std::pair<int, int>, int> latest;
  for (const Span& span : history.spans) {
    int& last = latest.try_emplace({span.process, span.thread}, History::none).first->second;
    previous.push_back(std::exchange(last, static_cast<int>(previous.size())));
  }
  return previous;
}

/// Replays the job on an ideal network: a call takes no time, once all that it needs have begun.
class IdealRun {
 public:
  IdealRun(const History& history, const std::vector<int>& previous)
      : history_(history),
        previous_(previous),
        ends_(previous.size(), unknown),
        needs_(history.needs),
        latest_(history.collectives.size()) {
    std::ranges::sort(needs_, {}, &History::Need::waiter);
    for (std::size_t index = 0; index < history.collectives.size(); ++index) {
      for (const History::Member& member : history.collectives[index]) {
        memberships_.emplace_back(member.concluded, index);
      }
    }
    std::ranges::sort(memberships_);
  }

  Time length() {
    // In this order, what a span needs is nearly always known already.
    std::vector<int> order(ends_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int span) { return history_.spans[span].end; });
    Time length = 0;
    for (const int span : order) {
      length = std::max(length, end_of(span));
    }
    return length;
  }

 private:
  static constexpr Time unknown = -1;

  Time start_of(int span) {
    const int before = previous_[span];
    return before == History::none
               ? 0
               : end_of(before) + history_.spans[span].start - history_.spans[before].end;
  }

  Time end_of(int span) {
    Time& end = ends_[span];
    if (end != unknown) {
      return end;
    }
    end = 0;  // In case the clocks make it seem to need itself.
    end = start_of(span);
    for (const auto& need : std::ranges::equal_range(needs_, span, {}, &History::Need::waiter)) {
      if (history_.spans[need.needed].start <= history_.spans[span].end) {
        end = std::max(end, start_of(need.needed));
      }
    }
    for (const auto& [own, index] :
         std::ranges::equal_range(memberships_, span, {}, &Membership::first)) {
      const std::vector<History::Member>& members = history_.collectives[index];
      auto& [counted, latest] = latest_[index];
      const auto needed = end_of_needed(history_, members, span) - members.begin();
      while (latest_[index].first < needed) {
        const Time start = start_of(members[counted++].began);
        latest = std::max(latest, start);
      }
      end = std::max(end, latest);
    }
    return end;
  }

  using Membership = std::pair<int, std::size_t>;

  const History& history_;
  const std::vector<int>& previous_;
  std::vector<Time> ends_;
  std::vector<History::Need> needs_;
  std::vector<Membership> memberships_;
  /// For each collective: how many of its members were counted, and the latest start among them.
  std::vector<std::pair<std::ptrdiff_t, Time>> latest_;
};

bool is_unfinished(const History& history) {
  return !history.endings.empty() || std::ranges::any_of(history.spans, &Span::is_stuck);
}

void add_ranks(const History& history, Analysis& analysis) {
  std::vector<std::pair<Time, Time>> lives(history.ranks.size(), {INT64_MAX, 0});
  for (const std::string& name : history.ranks) {
    analysis.ranks.push_back({name});
  }
  Time all_waiting = 0;
  Time stuck_waiting = 0;
  for (const Span& span : history.spans) {
    auto& [first, last] = lives[span.process];
    std::tie(first, last) = std::pair(std::min(first, span.start), std::max(last, span.end));
    Analysis::Rank& rank = analysis.ranks[span.process];
    rank.life = last - first;
    rank.in_mpi += span.thread == 0 ? span.end - span.start : 0;
    rank.waited += span.thread == 0 ? span.waited : 0;
    all_waiting += span.waited;
    stuck_waiting += span.is_stuck ? span.waited : 0;
  }
  const std::vector<Time> blame = trace_blame_to_roots(history);
  for (std::size_t process = 0; process < blame.size(); ++process) {
    analysis.ranks[process].kept_others = blame[process];
  }
  for (const History::Ending& ending : history.endings) {
    analysis.ranks[ending.process].life = history.end - lives[ending.process].first;
  }
  if (history.awaited_in_vain != History::none) {
    analysis.ranks[history.awaited_in_vain].kept_others += stuck_waiting;
  }
  const auto& slowest = *std::ranges::max_element(analysis.ranks, {}, &Analysis::Rank::kept_others);
  const bool is_telling = !is_unfinished(history) || history.awaited_in_vain != History::none;
  if (slowest.kept_others > 0 && is_telling) {
    analysis.culprit = text("the others waited most for rank ", slowest.name, ": ",
                            percent(slowest.kept_others, all_waiting), " of all waiting");
  }
}

/// As the POP centre of excellence defines it.
std::string describe_efficiency(const History& history, const Analysis& analysis, Time ideal) {
  Time sum = 0;
  Time most = 0;
  Time whole = 0;
  for (const Analysis::Rank& rank : analysis.ranks) {
    sum += rank.life - rank.in_mpi;
    most = std::max(most, rank.life - rank.in_mpi);
    whole = std::max(whole, rank.life);
  }
  for (const Span& span : history.spans) {
    whole = std::max(whole, span.end);
  }
  ideal = std::clamp(ideal, most, whole);
  const Time mean = sum / std::ssize(analysis.ranks);
  return text("efficiency ", percent(mean, whole), " = load balance ", percent(mean, most),
              " x serialisation ", percent(most, ideal), " x transfer ", percent(ideal, whole));
}

/// Walks back from the last call to begin. Where a call waited, it goes over to the rank it waited
/// for.
void add_path(const History& history, const std::vector<int>& previous, Analysis& analysis) {
  const std::vector<Span>& spans = history.spans;
  int at = static_cast<int>(std::ranges::max_element(spans, {}, &Span::start) - spans.begin());
  Time now = spans[at].start;
  const auto go_back = [&](bool is_computing, Time start) {
    if (start < now) {
      analysis.path.push_back({at, is_computing, start, std::exchange(now, start)});
    }
  };
  for (std::size_t steps = 0; previous[at] != History::none && steps < spans.size(); ++steps) {
    go_back(true, spans[previous[at]].end);
    at = previous[at];
    const int cause = spans[at].waited_for != History::none ? spans[at].waited_for : at;
    go_back(false, spans[cause].start);
    at = cause;
  }
  std::ranges::reverse(analysis.path);
  std::map<std::pair<int, bool>, Time> sums;
  for (const auto& [span, is_computing, start, end] : analysis.path) {
    sums[{history.labels[spans[span].label].site, is_computing}] += end - start;
    analysis.path_time += end - start;
  }
  for (const auto& [key, time] : sums) {
    analysis.path_shares.push_back({key.first, key.second, time});
  }
  std::ranges::stable_sort(analysis.path_shares, std::greater{}, &Analysis::Share::time);
}

}  // namespace

Analysis analyse(const History& history) {
  Analysis analysis;
  if (!history.spans.empty()) {
    const std::vector<int> previous = link_spans(history);
    add_ranks(history, analysis);
    analysis.efficiency =
        describe_efficiency(history, analysis, IdealRun(history, previous).length());
    if (!is_unfinished(history)) {
      add_path(history, previous, analysis);
    }
  }
  return analysis;
}

}  // namespace minimpi
