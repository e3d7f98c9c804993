#include "system/refusal.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace minimpi {
namespace {

std::string describe_limit(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? "unlimited" : text(limit.rlim_cur);
}

}  // namespace

void refuse_with_errno(const std::string& what) {
  switch (const int cause = errno) {
    case EMFILE:
      throw Refusal(exit_failed, what, ": met the limit on open files (ulimit -n is ",
                    describe_limit(RLIMIT_NOFILE), ", and a rank takes 2)");
    case EAGAIN:
      throw Refusal(exit_failed, what, ": met the limit on processes (ulimit -u is ",
                    describe_limit(RLIMIT_NPROC), "; a container may also set pids.max)");
    case ENOMEM:
      throw Refusal(exit_failed, what, ": met the limit on memory (see ulimit -v and free)");
    default:
      throw Refusal(exit_failed, what, ": ", std::strerror(cause));
  }
}

void exit_for_lack_of_memory() {
  std::fputs("mpiexec: the launcher is out of memory", stderr);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    std::fprintf(stderr, " (ulimit -v is %lu)", limit.rlim_cur / 1024);
  }
  std::fputs("\n", stderr);
  _exit(exit_failed);
}

int checked(int result, const char* what) {
  if (result < 0) {
    refuse_with_errno(what);
  }
  return result;
}

}  // namespace minimpi
