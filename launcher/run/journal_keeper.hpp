// The launcher's side of the scheduler's journal; see protocol/journal.hpp.
#pragma once

#include "job/plan.hpp"
#include "segment/segment.hpp"

namespace minimpi {

class JournalKeeper {
 public:
  /// Makes a journal with the given steps, if the plan needs one.
  JournalKeeper(const JobPlan& plan, const Segment& segment);

  void read_into(Outcome& outcome) const;

 private:
  boost::interprocess::mapped_region region_;
  Journal* journal_ = nullptr;
};

}  // namespace minimpi
