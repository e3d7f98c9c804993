// What becomes of a message's data as it arrives: it is copied, or folded with another operand.
#pragma once

#include "base/copy.hpp"
#include "datatype/buffer.hpp"
#include "reduce/kernels.hpp"

namespace minimpi {

/// Spares a reduction the copy of an operand. For predefined types without padding, whose items
/// never straddle two pieces of a message.
struct Folding {
  Kernel kernel;
  /// Laid out as the buffer that gets the result.
  const std::byte* other;
  bool is_other_left;
};

/// Some of a message's data, as it has arrived.
struct ArrivedData {
  std::byte* data;
  Count bytes;
  /// Whether another process fills this memory next, so that it is best drained; see Drain.
  bool is_passed_on;

  /// Takes it to `first` in the packed form of `to`. May spoil the piece.
  [[gnu::always_inline]] void land(const Buffer& to, Count first,
                                   const Folding* folding = nullptr) const {
    if (std::byte* dense = to.dense(); dense != nullptr && !is_passed_on && folding == nullptr) {
      copy_bytes(dense + first, data, bytes);
    } else {
      land_otherwise(to, first, folding);
    }
  }

 private:
  void land_otherwise(const Buffer& to, Count first, const Folding* folding) const;
};

}  // namespace minimpi
