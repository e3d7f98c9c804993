// The memory that a call uses on this rank, worked out from its traits and its arguments.
#pragma once

#include <optional>
#include <vector>

#include "base/call.hpp"
#include "datatype/buffer.hpp"
#include "message/request.hpp"
#include "tools/shared/ranges.hpp"

namespace minimpi {

struct UsedBuffer {
  bool is_read = false;
  bool is_written = false;
  /// None if this rank does not use the buffer, if it is MPI_IN_PLACE, or if an argument is wrong,
  /// which the call itself will report.
  std::vector<Buffer> pieces;
};

/// For MPI_Pack and MPI_Unpack, it must come before the call moves the position.
UsedBuffer find_buffer(const Call& call, const BufferUse& use);

/// The memory that a call attaches for buffered sends, if any.
std::optional<Buffer> attached_buffer(const Call& call);

/// For a call that has succeeded. Null if it makes none.
Request* request_made_by(const Call& call);

/// The memory of the first `bytes` of the data, or of all of it, in order of address.
AddressRanges ranges_of(const Buffer& data, Count bytes);
AddressRanges ranges_of(std::span<const Buffer> pieces);

/// From the lowest byte of the data to the highest, gaps included.
AddressRange hull_of(const Buffer& data);

/// The type that `type` repeats in steps of whole elements, or null. Other types have displacements
/// in bytes, which may lead from one variable to another.
const Datatype* repeated_type(const Datatype& type, bool may_be_resized);

}  // namespace minimpi
