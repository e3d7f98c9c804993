#include "job/processes.hpp"

#include <boost/algorithm/string/join.hpp>
#include <csignal>

#include "segment/presence.hpp"

namespace minimpi {

pid_t Process::program() const {
  const pid_t claimed = record->pid;
  if (claimed == no_process) {
    return Presence::of(index, segment).holder();
  }
  return claimed != 0 ? claimed : child;
}

void Process::signal_program(int number) const {
  if (is_live()) {
    kill(program() == child ? child : Presence::of(index, segment).holder(), number);
  }
}

std::string name_ranks(const Processes& processes, const std::vector<ProcessIndex>& indices) {
  constexpr std::size_t most_runs = 6;
  const auto label = [&](std::size_t at) { return processes[indices[at]].label(); };
  const auto step_after = [&](std::size_t at) {
    return number_of(indices[at + 1]) - number_of(indices[at]);
  };
  std::vector<std::string> runs;
  std::size_t first = 0;
  while (first < indices.size() && runs.size() < most_runs) {
    const int step = first + 1 < indices.size() ? step_after(first) : 0;
    std::size_t last = first;
    while (last + 1 < indices.size() && step_after(last) == step &&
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
