// The memory that a call uses on this rank, worked out from its traits and its arguments.
#pragma once

#include <vector>

#include "base/call.hpp"
#include "datatype/buffer.hpp"

namespace minimpi {

struct UsedBuffer {
  bool is_read = false;
  bool is_written = false;
  /// None if this rank does not use the buffer, if it is MPI_IN_PLACE, or if an argument is wrong,
  /// which the call itself will report.
  std::vector<Buffer> pieces;
};

UsedBuffer find_buffer(const Call& call, const BufferUse& use);

}  // namespace minimpi
