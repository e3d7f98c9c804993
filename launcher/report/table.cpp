#include "report/table.hpp"

#include <map>

namespace minimpi {
namespace {

/// More than this no longer fit a screen.
constexpr std::size_t most_exact_groups = 12;
/// One long call should not push every other row's place off the screen.
constexpr std::size_t widest_aligned_call = 90;

using Group = std::vector<const RankRows*>;

Cells cells_of(const Row& row) {
  const ShownCall& call = row.call;
  const bool has_call = call.function != FunctionId::none;
  return {row.words + (has_call ? describe_call(call.function, call.arguments) : ""), row.where};
}

bool is_plain_number(const ShownArgument& argument) {
  return argument.symbol.empty() && argument.number >= 0;
}

std::vector<Group> group(const std::vector<RankRows>& ranks, bool ignores_numbers) {
  std::vector<Group> groups;
  std::map<std::vector<Cells>, std::size_t> indices;
  for (const RankRows& rank : ranks) {
    std::vector<Cells> key = rank.callers;
    for (Row row : rank.rows) {
      for (ShownArgument& argument : row.call.arguments) {
        if (ignores_numbers && is_plain_number(argument)) {
          argument.number = 0;
        }
      }
      key.push_back(cells_of(row));
    }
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

Cells shared_row(const Processes& all, const Group& members, std::size_t index) {
  Row row = members[0]->rows[index];
  for (std::size_t position = 0; position < row.call.arguments.size(); ++position) {
    if (ShownArgument& argument = row.call.arguments[position]; is_plain_number(argument)) {
      std::vector<long long> values;
      for (const RankRows* member : members) {
        values.push_back(member->rows[index].call.arguments.at(position).number);
      }
      argument.symbol = summarize(all, members, values);
    }
  }
  return cells_of(row);
}

/// Brings groups with the same callers together.
std::vector<std::vector<Group>> by_callers(const std::vector<Group>& groups) {
  std::vector<std::vector<Group>> blocks;
  std::map<std::vector<Cells>, std::size_t> indices;
  for (const Group& members : groups) {
    const std::vector<Cells>& callers = members[0]->callers;
    const std::size_t index =
        callers.empty() ? blocks.size() : indices.try_emplace(callers, blocks.size()).first->second;
    blocks.resize(std::max(blocks.size(), index + 1));
    blocks[index].push_back(members);
  }
  return blocks;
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
  std::vector<std::pair<std::string, Cells>> lines;
  std::size_t ranks_width = 0;
  std::size_t what_width = 0;
  const auto add = [&](std::string& names, const Cells& row) {
    ranks_width = std::max(ranks_width, names.size());
    if (!row.second.empty()) {
      what_width = std::max(what_width, std::min(row.first.size(), widest_aligned_call));
    }
    lines.emplace_back(std::exchange(names, ""), row);
  };
  for (const std::vector<Group>& block : by_callers(groups)) {
    std::vector<ProcessIndex> sharers;
    for (const Group& members : block) {
      std::vector<ProcessIndex> processes;
      for (const RankRows* member : members) {
        processes.push_back(member->process);
        sharers.push_back(member->process);
      }
      std::string names = name_ranks(all, processes);
      for (std::size_t index = 0; index < members[0]->rows.size(); ++index) {
        add(names, shared_row(all, members, index));
      }
    }
    std::ranges::sort(sharers);
    std::string names = block.size() > 1 ? name_ranks(all, sharers) : "";
    for (const Cells& row : block[0][0]->callers) {
      add(names, row);
    }
  }
  std::string table;
  for (const auto& [names, row] : lines) {
    const auto& [what, where] = row;
    table += text("  ", padded(names, ranks_width), "  ",
                  where.empty() ? what : text(padded(what, what_width), "  ", where), "\n");
  }
  return table;
}

}  // namespace minimpi
