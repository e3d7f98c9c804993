#include "process/output.hpp"

#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

namespace minimpi {

/// Only what has reached the launcher's pipe survives a kill. The launcher puts lines together
/// again. The Fortran library never buffers a pipe.
void unbuffer_output() {
  struct stat output{};
  if (fstat(STDOUT_FILENO, &output) != 0 || !S_ISFIFO(output.st_mode) || __flbf(stdout) != 0) {
    return;
  }
  // Two flags of glibc's FILE. They are part of its ABI, though its headers no longer name them.
  constexpr int has_users_buffer = 0x1;
  constexpr int is_unbuffered = 0x2;
  if (__fbufsize(stdout) == 0) {
    // setvbuf would install a buffer of one byte, which the program's own setvbuf would then keep.
    stdout->_flags |= is_unbuffered;
  } else if ((stdout->_flags & has_users_buffer) == 0 && stdout->_IO_write_base != nullptr) {
    // We were loaded late, and the buffer is just the one that the first output made.
    std::fflush(stdout);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
  }
}

}  // namespace minimpi
