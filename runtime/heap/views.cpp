#include "heap/views.hpp"

#include <unistd.h>

#include <bit>
#include <cstdio>
#include <vector>

#include "segment/job.hpp"
#include "segment/segment.hpp"

namespace minimpi {

std::byte* view_of(SharedPlace place, Count bytes) {
  // The file grows, and each view is at least twice as long as the last. Windows use older ones.
  static auto& views = *new std::vector<boost::interprocess::mapped_region>;
  if (views.empty() || place + bytes > views.back().get_size()) [[unlikely]] {
    try {
      views.push_back(map_shared(job.segment->descriptor(), 0, std::bit_ceil(place + bytes)));
    } catch (const Error& error) {
      // The caller may be in the middle of a packet or of a round.
      std::fprintf(stderr, "minimpi: cannot reach another rank's shared heap: %s\n", error.what());
      _exit(error.code());
    }
  }
  return displaced(views.back().get_address(), static_cast<Count>(place));
}

}  // namespace minimpi
