#include "process/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

namespace minimpi {

/// Only what has reached the launcher's pipe survives a kill. The launcher puts lines together
/// again. The Fortran library never buffers a pipe.
void unbuffer_output() {
  struct stat output{};
  if (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode)) {
    std::fflush(stdout);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
  }
}

}  // namespace minimpi
