// What the ranks need to know of the plan.
#pragma once

#include "job/plan.hpp"

namespace minimpi {

JobSettings settings_for(const JobPlan& plan);

}  // namespace minimpi
