// Makes a process tell the launcher where it crashed, and lose nothing that it printed.
#pragma once

namespace minimpi {

/// Call after join_job(). Does nothing the second time.
void prepare_process();

}  // namespace minimpi
