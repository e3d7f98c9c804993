// One process moves data between its memory and a region of a file.
#pragma once

#include "io/system_file.hpp"
#include "io/view.hpp"

namespace minimpi {

/// Returns how many bytes there were before the end of the file.
Count read_region(const SystemFile& file, const Region& region, const Buffer& data);

void write_region(const SystemFile& file, const Region& region, const Buffer& data);

/// Writes the runs in a stretch of a file, and never the gaps: to read those and write them back
/// could undo another process's write. Many runs close together are copied into the file's pages.
class RunWriter {
 public:
  /// There are about `runs` of them, and the last one ends the stretch with `last_byte`.
  RunWriter(const SystemFile& file, Bounds stretch, Count runs, std::byte last_byte);

  void write(Count offset, Count length, const std::byte* in) const;

 private:
  const SystemFile& file_;
  Count start_;
  std::optional<MappedBytes> pages_;
};

using PieceVisitor = std::function<void(Count first, Count length, std::byte* packed)>;

/// Visits a part of the packed form of `data`, which is copied only if it is scattered.
void for_each_packed_piece(const Buffer& data, Count first, Count length,
                           const PieceVisitor& visit);

}  // namespace minimpi
