// mpiexec -n N program arguments
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "segment/segment.hpp"

int main(int argc, char** argv) {
  using namespace minimpi;
  if (argc < 4) {
    return 2;
  }
  const int ranks = std::atoi(argv[2]);
  const Segment segment({.launcher = getpid(), .first_ranks = ranks, .cores = usable_cores()});
  fcntl(segment.descriptor(), F_SETFD, 0);
  for (int rank = 0; rank < ranks; ++rank) {
    if (fork() == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      setenv(job_variable, text(getpid() > 0 ? getppid() : 0, " ", segment.descriptor(), " ", rank).c_str(), 1);
      execvp(argv[3], argv + 3);
      _exit(127);
    }
  }
  for (int left = ranks; left > 0; usleep(1000)) {
    for (int rank = 0; rank < ranks; ++rank) {
      Errand& errand = segment.record(rank).errand;
      const auto kind = static_cast<Errand::Kind>(errand.kind.load());
      if (kind != Errand::Kind::none) {
        std::fprintf(stderr, "mpiexec: rank %d %s\n", rank, std::string(errand.words.view()).c_str());
        if (kind == Errand::Kind::fail) {
          return errand.number;
        }
        errand.kind = 0;
        futex_wake_all(errand.kind);
      }
    }
    for (int status = 0; waitpid(-1, &status, WNOHANG) > 0; --left) {
      if (status != 0) {
        return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
      }
    }
  }
}
