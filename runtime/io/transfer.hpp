// One process moves data between its memory and a region of a file.
#pragma once

#include "io/descriptor.hpp"
#include "io/view.hpp"

namespace minimpi {

/// Returns how many bytes there were before the end of the file.
Count read_region(const Descriptor& file, const Region& region, const Buffer& data);

/// Writes run by run: to read the gaps and write them back could undo another process's write.
void write_region(const Descriptor& file, const Region& region, const Buffer& data);

using PieceVisitor = std::function<void(Count first, Count length, std::byte* packed)>;

/// Visits a part of the packed form of `data`, which is copied only if it is scattered.
void for_each_packed_piece(const Buffer& data, Count first, Count length,
                           const PieceVisitor& visit);

}  // namespace minimpi
