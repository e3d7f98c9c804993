// Finds indices and homes for spawned processes. Those that have ended give theirs up.
#pragma once

#include <vector>

#include "job/processes.hpp"

namespace minimpi {

class Admissions {
 public:
  Admissions(const Segment& segment, Processes& processes)
      : segment_(segment), processes_(processes) {}

  /// Gives a new world consecutive indices, each with an empty home, and returns the first. Throws
  /// a Refusal, and then has changed nothing that matters.
  int admit(long long size, int world, bool may_reuse_indices);

 private:
  void collect_vacant_homes();
  int find_indices(int size, bool may_reuse);

  const Segment& segment_;
  Processes& processes_;
  std::vector<int> vacant_homes_;
  /// Indices are used again as late as can be, since a program may keep the group of an old world.
  int next_index_ = 0;
};

}  // namespace minimpi
