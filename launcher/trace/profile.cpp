#include "trace/amounts.hpp"
#include "trace/formats.hpp"

namespace minimpi {
namespace {

constexpr std::size_t most_sites_listed = 20;
constexpr std::size_t most_ranks_listed = 16;
constexpr std::size_t most_shares_listed = 6;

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

std::string tabulate_path(const History& history, const Analysis& analysis) {
  const auto& shares = analysis.path_shares;
  std::vector<TableRow> rows{{"critical path", "where", "time", "share"}};
  for (const auto& [index, is_computing, time] :
       std::span(shares).first(std::min(shares.size(), most_shares_listed))) {
    const History::CallSite& site = history.sites[index];
    rows.push_back({text(is_computing ? "computing before " : "in ", site.function), site.place,
                    duration(time), percent(time, analysis.path_time)});
  }
  return shares.empty() ? "" : aligned(rows, 2) + "\n";
}

std::string tabulate_ranks(std::vector<Analysis::Rank> ranks) {
  std::string note;
  if (ranks.size() > most_ranks_listed) {
    note = text("  (those that waited least and most; ", ranks.size() - most_ranks_listed,
                " lie between)\n");
    std::ranges::stable_sort(ranks, {}, &Analysis::Rank::waited);
    ranks.erase(ranks.begin() + most_ranks_listed / 2, ranks.end() - most_ranks_listed / 2);
  }
  std::vector<TableRow> rows{{"rank", "time", "in MPI", "waiting", "kept others waiting"}};
  for (const Analysis::Rank& rank : ranks) {
    rows.push_back({rank.name, duration(rank.life), percent(rank.in_mpi, rank.life),
                    percent(rank.waited, rank.life), duration(rank.kept_others)});
  }
  return aligned(rows, 1) + note;
}

}  // namespace

std::string describe_profile(const History& history, const Analysis& analysis) {
  return text("profile of ", counted(std::ssize(history.ranks), "rank"),
              history.is_simulated ? ", in simulated time" : "",
              "; times are summed over the ranks\n",
              history.is_crowded ? text("note: ", crowded_note, "\n") : "",
              tabulate_sites(history.sites), "\n", tabulate_path(history, analysis),
              tabulate_ranks(analysis.ranks), analysis.efficiency, "\n", analysis.culprit);
}

}  // namespace minimpi
