// A collective read or write, as a request.
//
// All ranks see one page cache, so each reads on its own, and writes long runs on its own. Short
// runs that interleave are merged, one stretch of the file a round: every rank copies its pieces to
// a shared stage and marks them, and after the round one rank writes what is marked. The two stages
// take turns, so the others fill the next stretch meanwhile.
#pragma once

#include "io/access.hpp"

namespace minimpi {

/// `place` gives the access its offset. If it fails, or anything else does, all ranks fail.
Ref<Request> start_collective_access(File& file, Way way, const Buffer& data,
                                     const std::function<void(Access&)>& place);

}  // namespace minimpi
