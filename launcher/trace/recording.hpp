// The launcher's side of --trace and --profile: makes room for the records, and shows them.
#pragma once

#include <functional>
#include <string>

#include "job/plan.hpp"
#include "report/places.hpp"
#include "report/sarif.hpp"

namespace minimpi {

/// What was reported about a job.
struct Aftermath {
  const std::vector<ShownFinding>& shown;
  std::optional<ShownFinding> failure;
  /// What came later is left out, as the failure tells of this moment.
  std::optional<Clock::time_point> as_of;
};

/// Before the first rank starts. Throws a Refusal if the trace could not be written later.
void prepare_recording(const JobPlan& plan, const Segment& segment);

/// Once all processes have ended: writes the trace, and has `say` print any report. `failure`
/// says why the job ended early. Throws a Refusal.
void show_recording(const JobPlan& plan, const Segment& segment, const Processes& processes,
                    Places& places, Clock::time_point ended_at, const Aftermath& aftermath,
                    const std::function<void(const std::string&)>& say);

}  // namespace minimpi
