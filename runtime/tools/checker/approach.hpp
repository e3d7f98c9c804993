// How a rank came to a call, in terms that another rank of the same program can compare.
#pragma once

#include <array>

#include "base/call.hpp"

namespace minimpi {

struct Approach {
  /// All zero for a call that has no data.
  static Approach of(const Call& call);

  /// A hash of the callers' addresses.
  std::size_t callers = 0;
  /// A hash of where the buffers lie, which tells the calls apart where their callers do not.
  std::size_t buffers = 0;
};

/// Hashes of the innermost caller, of the two innermost, and so on. The last is of them all.
using CallingLines = std::array<std::size_t, 8>;

/// Unlike addresses, lines count inlined callers, and stay the same where the optimiser has
/// duplicated a call. It takes a word with the launcher.
const CallingLines& lines_of(ProcessSite where);

}  // namespace minimpi
