#include "process/preparation.hpp"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "finding/python.hpp"
#include "process/crash.hpp"
#include "process/foreign_launcher.hpp"
#include "process/model.hpp"
#include "process/output.hpp"
#include "process/succession.hpp"
#include "protocol/errand.hpp"
#include "segment/job.hpp"
#include "segment/segment.hpp"
#include "segment/shared_block.hpp"

namespace minimpi {
namespace {

/// The launcher did this for its child, but a wrapper script in between passes on neither.
void tie_to_wrapper() {
  // That signal comes when the *thread* that started us ends, so it suits only a wrapper that has
  // no other. A folder has two links, and one for each folder in it.
  struct stat threads{};
  if (stat(text("/proc/", getppid(), "/task").c_str(), &threads) == 0 && threads.st_nlink == 3) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
  }
  std::signal(SIGQUIT, SIG_IGN);
}

[[gnu::constructor]] void prepare_on_load() {
  if (std::getenv(job_variable) != nullptr) {
    leave_model();
    catch_early_crashes();
    unbuffer_output();
  }
  if (std::getenv(debugged_variable) != nullptr) {
    unsetenv(debugged_variable);  // Programs that this one starts are no ranks.
    if (try_to_join_job() && job.has_launcher()) {
      run_errand(Errand::Kind::await_debugger, 0, "");
    }
  }
}

/// Until MPI is finalized, another library's destructor may still call it. A forked child shares
/// its parent's blocks without being counted as their user.
[[gnu::destructor(101)]] void leave_on_exit() {
  if (job.is_joined() && job.record->phase == Phase::finalized && job.own_id == getpid()) {
    SharedBlock::leave_all();
  }
}

}  // namespace

void prepare_process() {
  await_turn_of_program();
  if (job.has_launcher()) {
    catch_crashes_again();
    if (getppid() != job.launcher_id) {
      tie_to_wrapper();
    }
    watch_python();
  } else if (std::getenv(job_variable) == nullptr) {
    warn_of_foreign_launcher();
  }
}

}  // namespace minimpi
