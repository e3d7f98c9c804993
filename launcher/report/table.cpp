#include "report/table.hpp"

#include <functional>
#include <map>

#include "system/numbers.hpp"

namespace minimpi {
namespace {

/// More than this no longer fit a screen.
constexpr std::size_t most_exact_groups = 12;
/// One long call should not push every other row's place off the screen.
constexpr std::size_t widest_aligned_call = 90;

using Group = std::vector<const RankRows*>;

/// Calls `replace` with each number that follows an equals sign, in order.
std::vector<Row> replace_arguments(std::vector<Row> rows,
                                   const std::function<std::string(long long)>& replace) {
  for (Row& row : rows) {
    for (auto at = row.what.find('='); at != std::string::npos; at = row.what.find('=', at + 1)) {
      const auto length = row.what.find_first_not_of("0123456789", at + 1) - (at + 1);
      if (const auto number = parse_number<long long>(row.what.substr(at + 1, length))) {
        row.what.replace(at + 1, length, replace(*number));
      }
    }
  }
  return rows;
}

std::vector<Group> group(const std::vector<RankRows>& ranks, bool ignores_arguments) {
  std::vector<Group> groups;
  std::map<std::vector<Row>, std::size_t> indices;
  for (const RankRows& rank : ranks) {
    const auto key =
        ignores_arguments ? replace_arguments(rank.rows, [](long long) { return "*"; }) : rank.rows;
    const std::size_t index = indices.try_emplace(key, groups.size()).first->second;
    groups.resize(indices.size());
    groups[index].push_back(&rank);
  }
  return groups;
}

/// One argument's values, for each member of a group.
std::string summarize(const Processes& all, const Group& members,
                      const std::vector<long long>& values) {
  if (std::ranges::count(values, values[0]) == std::ssize(values)) {
    return text(values[0]);
  }
  std::vector<long long> distances;
  for (const RankRows* member : members) {
    const Process& process = all[member->process];
    const long long size = process.record->world_size;
    const long long value = values[distances.size()];
    if (value >= size) {
      return "*";
    }
    // The nearer way round a ring.
    distances.push_back((value - process.rank + size + size / 2) % size - size / 2);
  }
  if (std::ranges::count(distances, distances[0]) != std::ssize(distances)) {
    return "*";
  }
  return distances[0] == 0 ? "rank" : text("rank", distances[0] > 0 ? "+" : "", distances[0]);
}

std::vector<Row> shared_rows(const Processes& all, const Group& members) {
  std::vector<std::vector<long long>> arguments;
  for (const RankRows* member : members) {
    std::size_t next = 0;
    replace_arguments(member->rows, [&](long long value) {
      arguments.resize(std::max(arguments.size(), next + 1));
      arguments[next++].push_back(value);
      return "";
    });
  }
  std::size_t next = 0;
  return replace_arguments(members[0]->rows,
                           [&](long long) { return summarize(all, members, arguments[next++]); });
}

std::string padded(std::string cell, std::size_t width) {
  cell.resize(std::max(width, cell.size()), ' ');
  return cell;
}

}  // namespace

std::string tabulate(const Processes& all, const std::vector<RankRows>& ranks) {
  std::vector<Group> groups = group(ranks, false);
  if (groups.size() > most_exact_groups) {
    groups = group(ranks, true);
  }
  std::vector<std::pair<std::string, Row>> lines;
  std::size_t ranks_width = 0;
  std::size_t what_width = 0;
  for (const Group& members : groups) {
    std::vector<int> processes;
    for (const RankRows* member : members) {
      processes.push_back(member->process);
    }
    std::string ranks = name_ranks(all, processes);
    ranks_width = std::max(ranks_width, ranks.size());
    for (const Row& row : shared_rows(all, members)) {
      what_width = std::max(what_width, std::min(row.what.size(), widest_aligned_call));
      lines.emplace_back(std::exchange(ranks, ""), row);
    }
  }
  std::string table;
  for (const auto& [ranks, row] : lines) {
    table += text(
        "  ", padded(ranks, ranks_width), "  ",
        row.where.empty() ? row.what : text(padded(row.what, what_width), "  ", row.where), "\n");
  }
  return table;
}

}  // namespace minimpi
