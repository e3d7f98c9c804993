// Gives each run of --explore the same standard input.
//
// A file is read again from where we found it. A pipe may be slow, or never end, so we do not wait
// for it. Instead each run gets a pipe from a feeder process, which repeats what earlier runs were
// given and then goes on with the real input, keeping a copy.
#pragma once

#include <sys/types.h>

#include "system/descriptor.hpp"

namespace minimpi {

class KeptInput {
 public:
  KeptInput();

  struct Feed {
    /// For the run to read. Close it once the run has started.
    Descriptor reader;
    pid_t feeder = 0;
  };

  /// Several runs may be fed at once.
  [[nodiscard]] Feed begin_run() const;
  /// Throws a Refusal if the run did not get its input whole.
  static void end_run(pid_t feeder);

 private:
  [[nodiscard]] int feed(int pipe) const;

  /// Where the input starts, or -1 if it cannot seek.
  off_t start_;
  Descriptor copy_;
};

}  // namespace minimpi
