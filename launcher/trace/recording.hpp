// The launcher's side of --trace and --profile: makes room for the records, and shows them.
#pragma once

#include <functional>
#include <string>

#include "job/plan.hpp"
#include "report/places.hpp"

namespace minimpi {

/// Before the first rank starts. Throws a Refusal if the trace could not be written later.
void prepare_recording(const JobPlan& plan, const Segment& segment);

/// Once all processes have ended: writes the trace, and has `say` print any report. `failure`
/// says why the job ended early. Throws a Refusal.
void show_recording(const JobPlan& plan, const Segment& segment, const Processes& processes,
                    Places& places, Clock::time_point ended_at, const std::string& failure,
                    const std::function<void(const std::string&)>& say);

}  // namespace minimpi
