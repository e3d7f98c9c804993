#include "job/processes.hpp"

#include <boost/algorithm/string/join.hpp>

namespace minimpi {

std::string name_ranks(const Processes& processes, const std::vector<int>& indices) {
  constexpr std::size_t most_runs = 6;
  const auto label = [&](std::size_t at) { return processes[indices[at]].label(); };
  std::vector<std::string> runs;
  std::size_t first = 0;
  while (first < indices.size() && runs.size() < most_runs) {
    const int step = first + 1 < indices.size() ? indices[first + 1] - indices[first] : 0;
    std::size_t last = first;
    while (last + 1 < indices.size() && indices[last + 1] - indices[last] == step &&
           processes[indices[last + 1]].world == processes[indices[first]].world) {
      ++last;
    }
    if (step == 1 && last > first) {
      runs.push_back(text(label(first), "-", label(last)));
    } else if (last > first + 3) {
      runs.push_back(text(label(first), ", ", label(first + 1), ", ..., ", label(last)));
    } else {
      runs.push_back(label(last = first));
    }
    first = last + 1;
  }
  return text(indices.size() == 1 ? "rank " : "ranks ", boost::join(runs, ", "),
              first < indices.size() ? text(" and ", indices.size() - first, " more") : "");
}

}  // namespace minimpi
