// Shrinks a failure to the fewest choices that differ from a passing run, and puts those into
// words.
#pragma once

#include "explore/runs.hpp"

namespace minimpi {

struct Explained {
  /// With these, the job fails as it did.
  std::vector<Decision> wishes;
  /// "it fails when:", and a line for each.
  std::string lines;
};

/// Nothing if the steps of the failed run do not bring its failure back.
std::optional<Explained> explain_failure(Runs& runs, const Outcome& failed);

/// The steps of a run, as wishes that repeat it.
std::vector<Decision> wishes_for(const Outcome& outcome);

}  // namespace minimpi
