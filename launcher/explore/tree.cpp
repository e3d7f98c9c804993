#include "explore/tree.hpp"

#include <utility>

namespace minimpi {
namespace {

void include(std::vector<int>& needs, const std::vector<int>& more) {
  if (needs.empty()) {
    needs = more;
  }
  for (std::size_t index = 0; index < more.size(); ++index) {
    const bool is_least = index < most_searched_processes;
    needs[index] =
        is_least ? std::min(needs[index], more[index]) : std::max(needs[index], more[index]);
  }
}

}  // namespace

std::optional<Tree::Branch> Tree::take_branch() {
  if (!std::exchange(has_begun_, true)) {
    return Branch{};
  }
  if (ready_.empty()) {
    return std::nullopt;
  }
  const Place node = ready_.back();
  std::vector<int>& untried = node->decision.others;
  Branch branch{node, Step::later, node->share_of_later};
  if (untried.empty()) {
    node->has_tried_later = true;
  } else {
    branch = {node, untried.front(), node->share_of_each};
    untried.erase(untried.begin());
  }
  if (untried.empty()) {
    ready_.pop_back();
  }
  ++node->open;
  return branch;
}

std::vector<Decision> Tree::path_to(const Branch& branch) {
  std::vector<Decision> path;
  for (const Branch* along = &branch; along->from; along = &(*along->from)->parent) {
    const Decision& decision = (*along->from)->decision;
    path.push_back(
        {decision.step, {}, along->outcome == Step::later ? decision.needs : std::vector<int>{}});
    path.back().step.outcome = along->outcome;
  }
  std::ranges::reverse(path);
  return path;
}

std::optional<ProcessIndex> Tree::add_run(const Branch& branch,
                                          const std::vector<Decision>& taken) {
  std::vector<Place> path;
  for (const Branch* along = &branch; along->from; along = &(*along->from)->parent) {
    path.push_back(*along->from);
  }
  Branch last = branch;
  for (const Decision& decision : taken) {
    if (!decision.step.is_decision()) {
      continue;
    }
    if (path.empty()) {
      const bool has_later = !decision.needs.empty();
      const double share =
          last.share / static_cast<double>((has_later ? 2 : 1) + decision.others.size());
      last = {nodes_.insert(nodes_.end(), {last, decision, share, has_later ? share : 0}),
              decision.step.outcome, share};
      if (!decision.others.empty()) {
        ready_.push_back(*last.from);
      }
      continue;
    }
    Decision& known = path.back()->decision;
    if (known.step.key() != decision.step.key() ||
        known.step.signature != decision.step.signature) {
      return known.step.process;
    }
    include(known.needs, decision.needs);
    path.pop_back();
  }
  if (!path.empty()) {
    return path.back()->decision.step.process;
  }
  share_done_ += last.share;
  close(last.from);
  return std::nullopt;
}

void Tree::close(std::optional<Place> place) {
  while (place && --(*place)->open == 0 && (*place)->decision.others.empty()) {
    const Place node = *place;
    if (!node->decision.needs.empty() && !node->has_tried_later) {
      ready_.push_back(node);
      return;
    }
    place = node->parent.from;
    nodes_.erase(node);
  }
}

}  // namespace minimpi
