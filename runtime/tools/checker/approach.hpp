// How a rank came to a call, in terms that another rank of the same program can compare.
#pragma once

#include <array>

#include "base/call.hpp"

namespace minimpi {

struct Approach {
  /// All zero for a call that has no data.
  static Approach of(const Call& call);
  /// Its callers by their lines, so that inlined ones count. It takes a word with the launcher.
  static const Approach& by_lines(ProcessSite where);

  [[nodiscard]] bool differs_from(const Approach& other) const {
    return callers.back() != other.callers.back();
  }
  /// Whether two ranks each came to a second call as the other had come to the first.
  static bool are_swapped(const Approach& our_first, const Approach& their_first,
                          const Approach& our_second, const Approach& their_second);

  /// Hashes of the innermost caller, of the two innermost, and so on. The last is of them all.
  std::array<std::size_t, 8> callers{};
  /// A hash of where the buffers lie, which tells the calls apart where their callers do not.
  std::size_t buffers = 0;
};

}  // namespace minimpi
