// Makes the user's process fit to be a rank.
#pragma once

namespace minimpi {

/// Call once, after join_job().
void prepare_process();

}  // namespace minimpi
