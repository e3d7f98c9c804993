// Keeps what a rank has printed from being lost when the job is ended.
#pragma once

namespace minimpi {

void unbuffer_output();

}  // namespace minimpi
