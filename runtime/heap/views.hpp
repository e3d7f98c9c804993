// Reaches the blocks of other processes' shared heaps; see blocks.hpp.
//
// A view maps the whole of the segment's file. So it shows whichever block lies at a place just
// now, and nobody has to be told when a block is freed.
#pragma once

#include <cstddef>

#include "segment/allocator.hpp"

namespace minimpi {

/// Stays valid for good. Ends the process if it cannot be mapped.
std::byte* view_of(SharedPlace place, Count bytes);

}  // namespace minimpi
