#include "message/landing.hpp"

#include "reduce/op.hpp"
#include "segment/layout.hpp"

namespace minimpi {

void ArrivedData::land_otherwise(const Buffer& to, Count first, const Folding* folding) const {
  std::byte* const dense = to.dense();
  if (folding != nullptr) {
    const std::byte* const other = folding->other + first;
    folding->kernel(folding->is_other_left ? other : data, folding->is_other_left ? data : other,
                    dense + first, bytes / to.type->size());
  } else if (dense == nullptr) {
    to.unpack(first, bytes, data);
  } else {
    return simd_target->drain(dense + first, data, bytes);
  }
  for (Count at = 0; is_passed_on && at < bytes; at += cache_line) {
    data[at] = {};
  }
}

}  // namespace minimpi
