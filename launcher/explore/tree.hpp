// The decisions of all runs form a tree. Only the paths to the runs that are under way are kept,
// each step with the outcomes that are still to be tried.
//
// A step's "later" outcome is tried last, once all below it is through: only then is it known
// whether any run has found that one is possible, and what it needs.
#pragma once

#include <list>
#include <optional>

#include "job/outcome.hpp"

namespace minimpi {

class Tree {
  struct Node;
  using Place = std::list<Node>::iterator;

 public:
  /// One outcome of one step; or, with no step, the start.
  struct Branch {
    std::optional<Place> from;
    int outcome = 0;
    /// Its part of the whole tree, if all branches of a step were alike.
    double share = 1;
  };

  /// The deepest that is ready. There may be more once other runs have ended.
  std::optional<Branch> take_branch();
  /// The steps that lead into it.
  static std::vector<Decision> path_to(const Branch& branch);
  /// For the run that took the branch. Returns a process that did not repeat itself, if one did
  /// not.
  std::optional<ProcessIndex> add_run(const Branch& branch, const std::vector<Decision>& taken);

  /// An estimate, from 0 to 1.
  [[nodiscard]] double share_done() const { return share_done_; }

 private:
  struct Node {
    Branch parent;
    /// Its `others` are those that are still to be tried.
    Decision decision;
    double share_of_each = 0;
    /// 0 unless its first run has shown that there is such an outcome.
    double share_of_later = 0;
    /// Its branches that have been taken and are not through.
    int open = 1;
    bool has_tried_later = false;
  };

  void close(std::optional<Place> place);

  std::list<Node> nodes_;
  /// Those that have a branch to take, the latest last.
  std::vector<Place> ready_;
  bool has_begun_ = false;
  double share_done_ = 0;
};

}  // namespace minimpi
