// Which process is the launcher, and which is each rank, in the kernel's own word.
//
// A process id means something only in its own PID namespace, and only while its process lives. So
// each process locks one byte of the segment's file. The kernel drops that lock when the process
// ends, and tells anyone who asks the holder's id as it is in the asker's namespace.
#pragma once

#include <sys/types.h>

#include "base/process_index.hpp"

namespace minimpi {

class Presence {
 public:
  // Byte 0 is the allocator's.
  static Presence of_launcher(int descriptor) { return {descriptor, 1}; }
  static Presence of(ProcessIndex process, int descriptor) {
    return {descriptor, 2 + number_of(process)};
  }

  /// False if another process has it. It lasts until this one closes a descriptor of the segment.
  bool take() const;  // NOLINT(*-nodiscard): nobody competes for the launcher's
  /// `no_process` if no other process has it, or only one that cannot be seen from here.
  [[nodiscard]] pid_t holder() const;

 private:
  Presence(int descriptor, int byte) : descriptor_(descriptor), byte_(byte) {}

  int descriptor_;
  int byte_;
};

}  // namespace minimpi
