#include "protocol/spawn.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "protocol/errand.hpp"
#include "segment/job.hpp"
#include "segment/segment.hpp"

namespace minimpi {
namespace {

namespace fs = std::filesystem;

/// The mpiexec that this process started for itself.
pid_t own_launcher = 0;

/// Keeps the spawned processes from outliving the command that the user ran, and passes on their
/// failure.
void wait_for_own_launcher() {
  int status = 0;
  if (job.own_id == getpid()) {
    std::fflush(nullptr);
    run_errand(Errand::Kind::leave, 0, "");
    if (TEMP_FAILURE_RETRY(waitpid(own_launcher, &status, 0)) > 0 && WIFEXITED(status) &&
        WEXITSTATUS(status) != 0) {
      _exit(WEXITSTATUS(status));
    }
  }
}

void start_own_launcher() {
  const std::string path = find_launcher();
  const int descriptor = job.segment->descriptor();
  const std::string number = text(descriptor);
  std::array<const char*, 4> words{path.c_str(), adopt_flag, number.c_str(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, descriptor, descriptor);  // Keeps it open.
  const int error = posix_spawn(&own_launcher, words[0], &actions, nullptr,
                                const_cast<char**>(words.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    fail(MPI_ERR_SPAWN, "cannot run ", path, ": ", std::strerror(error));
  }
  while (job.header->launcher_bell == 0) {
    if (waitpid(own_launcher, nullptr, WNOHANG) != 0) {
      fail(MPI_ERR_SPAWN, path, " ended before it had started any process");
    }
    futex_wait(job.header->launcher_bell, 0, std::chrono::milliseconds(100));
  }
  job.launcher_id = job.header->settings.launcher;
  prctl(PR_SET_PTRACER, own_launcher);
  std::atexit(wait_for_own_launcher);
}

}  // namespace

std::string find_launcher() {
  Dl_info library{};
  dladdr(&own_launcher, &library);
  const fs::path folder = fs::weakly_canonical(library.dli_fname).parent_path();
  const fs::path built = folder / "../launcher/mpiexec";
  return fs::exists(built) ? built : folder / MINIMPI_LAUNCHER;
}

int spawn_world(SpawnOrder order) {
  for (Program& program : order.programs) {
    program.directory = fs::current_path() / program.directory;
  }
  const Errand& errand = job.record->errand;
  const std::string encoded = encode(order);
  if (encoded.size() > errand.words.letters.size()) {
    fail(MPI_ERR_SPAWN, "the commands and their arguments take ", encoded.size(),
         " bytes; the limit is ", errand.words.letters.size());
  }
  if (!job.has_launcher()) {
    start_own_launcher();
  }
  run_errand(Errand::Kind::spawn, 0, encoded);
  if (errand.number < 0) {
    fail(MPI_ERR_SPAWN, errand.words.view());
  }
  return errand.number;
}

}  // namespace minimpi
