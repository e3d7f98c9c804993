#include <numeric>

#include "trace/amounts.hpp"
#include "trace/formats.hpp"

namespace minimpi {
namespace {

constexpr std::size_t most_sites_listed = 20;
constexpr std::size_t most_ranks_listed = 16;

struct RankTimes {
  std::string rank;
  std::int64_t first = INT64_MAX;
  std::int64_t last = 0;
  std::int64_t in_mpi = 0;
  std::int64_t waited = 0;
  std::int64_t kept_others = 0;
};

std::string tabulate_sites(std::vector<History::CallSite> sites) {
  std::ranges::stable_sort(sites, std::greater{}, &History::CallSite::time);
  std::vector<TableRow> rows{{"call", "where", "calls", "time", "waiting", "bytes"}};
  for (const auto& site : std::span(sites).first(std::min(sites.size(), most_sites_listed))) {
    rows.push_back({site.function, site.place, text(site.calls), duration(site.time),
                    duration(site.waited), site.bytes > 0 ? byte_size(site.bytes) : "-"});
  }
  const std::size_t left_out = sites.size() + 1 - rows.size();
  return aligned(rows, 2) + (left_out > 0 ? text("  (and ", left_out, " with less time)\n") : "");
}

std::string tabulate_ranks(std::vector<RankTimes> ranks) {
  std::string note;
  if (ranks.size() > most_ranks_listed) {
    note = text("  (those that waited least and most; ", ranks.size() - most_ranks_listed,
                " lie between)\n");
    std::ranges::stable_sort(ranks, {}, &RankTimes::waited);
    ranks.erase(ranks.begin() + most_ranks_listed / 2, ranks.end() - most_ranks_listed / 2);
  }
  std::vector<TableRow> rows{{"rank", "time", "in MPI", "waiting", "kept others waiting"}};
  for (const RankTimes& times : ranks) {
    const std::int64_t life = std::max<std::int64_t>(times.last - times.first, 0);
    rows.push_back({times.rank, duration(life), percent(times.in_mpi, life),
                    percent(times.waited, life), duration(times.kept_others)});
  }
  return aligned(rows, 1) + note;
}

}  // namespace

std::string describe_profile(const History& history) {
  std::vector<RankTimes> ranks;
  ranks.reserve(history.ranks.size());
  for (const std::string& rank : history.ranks) {
    ranks.push_back({rank});
  }
  std::int64_t all_waiting = 0;
  for (const History::Span& span : history.spans) {
    RankTimes& times = ranks[span.process];
    times.first = std::min(times.first, span.start);
    times.last = std::max(times.last, span.end);
    times.in_mpi += span.end - span.start;
    times.waited += span.waited;
    all_waiting += span.waited;
    if (span.waited_for != History::none) {
      ranks[span.waited_for].kept_others += span.waited;
    }
  }
  const RankTimes& slowest = *std::ranges::max_element(ranks, {}, &RankTimes::kept_others);
  return text("profile of ", counted(std::ssize(ranks), "rank"),
              "; times are summed over the ranks\n", tabulate_sites(history.sites), "\n",
              tabulate_ranks(ranks),
              slowest.kept_others == 0
                  ? ""
                  : text("the others waited most for rank ", slowest.rank, ": ",
                         percent(slowest.kept_others, all_waiting), " of all waiting\n"));
}

}  // namespace minimpi
