// A view: which bytes of a file a process sees. Copies of the filetype tile the file from a
// displacement on, and their data, read in order, is the view's stream.
#pragma once

#include "io/representation.hpp"

namespace minimpi {

/// A stretch of a view's stream. `tiles` treats offsets in the file as addresses.
struct Region {
  Buffer tiles;
  Count start = 0;
  Count length = 0;
  /// Whether each byte lies after the one before, as the standard asks of a view that is written.
  bool is_ascending = true;
  /// The mean length of the view's runs; the largest Count if it has no gaps.
  Count run_length = std::numeric_limits<Count>::max();

  /// The offset in the file of the region's byte `index`.
  [[nodiscard]] Count offset_of(Count index) const;
  /// Where in the file a part of an ascending region starts and ends.
  [[nodiscard]] Bounds stretch_of(Count first, Count bytes) const {
    return {offset_of(first), offset_of(first + bytes - 1) + 1};
  }
  /// How many bytes of an ascending region lie before that offset in the file.
  [[nodiscard]] Count bytes_before(Count offset) const;

  /// Calls `visit(offset in the file, length)` for the runs of a part of the region.
  void for_each_run(Count first, Count bytes, auto visit) const {
    tiles.for_each_run(start + first, bytes, [&](std::byte* address, Count run_length) {
      visit(reinterpret_cast<Count>(address), run_length);
    });
  }
};

class View {
 public:
  /// Every byte, as it is.
  View();
  View(Count displacement, Datatype& etype, Datatype& filetype, const std::string& name,
       bool is_writable);

  /// Offsets count etypes, of this size in the file.
  [[nodiscard]] Count unit() const { return unit_; }

  /// Fails if the region would reach outside a file.
  [[nodiscard]] Region region(Count offset, Count length) const;
  [[nodiscard]] Count byte_offset(Count offset) const;
  /// The offset of the first etype that starts at or after the end of a file of that size.
  [[nodiscard]] Count end_offset(Count file_size) const;
  /// `type` as it would lie in the file.
  [[nodiscard]] Ref<Datatype> in_file(Datatype& type) const;
  [[nodiscard]] Count size_in_file(const Buffer& data) const;

  Count displacement;
  Ref<Datatype> etype;
  Ref<Datatype> filetype;
  std::string representation_name;
  /// Null if the data stays as it is.
  const Representation* representation;

 private:
  Ref<Datatype> tile_;
  Count unit_;
  Count run_length_;
  bool is_tile_ascending_;
};

}  // namespace minimpi
