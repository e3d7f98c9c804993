// Reads and writes the private memory of another process: by cross-memory attach, or, where that is
// denied, by messages that the other process answers during any MPI call that waits or polls.
#pragma once

#include <sys/uio.h>

#include "base/process_index.hpp"
#include "datatype/buffer.hpp"

namespace minimpi {

enum class Reach : std::uint8_t { direct, attached, served };

/// Data in the address space of `process`, or in ours if the reach is direct.
struct RemoteBuffer {
  Buffer buffer;
  ProcessIndex process;
  Reach reach;

  /// As Buffer::pack and Buffer::unpack. They return when all is done.
  void read(Count offset, Count length, std::byte* out) const;
  void write(Count offset, Count length, const std::byte* in) const;
};

/// Between those runs of its memory and `bytes` of ours, in one system call.
void move_attached(ProcessIndex process, bool is_write, std::span<const iovec> runs,
                   std::byte* ours, Count bytes);

/// From now on this process answers those who have no other way to its memory.
void start_serving_memory();

}  // namespace minimpi
