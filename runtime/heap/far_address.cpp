#include "heap/far_address.hpp"

#include <cstdlib>
#include <cstring>

#include "heap/blocks.hpp"
#include "segment/job.hpp"
#include "segment/policy.hpp"

namespace minimpi {
namespace {

bool& is_attach_possible() {
  static bool is_possible = [] {
    if (std::getenv("MINIMPI_NO_ATTACH") != nullptr || !policy.attaches) {
      return false;
    }
    // Valgrind cannot see what another process writes, and would call it uninitialised.
    if (is_under_valgrind()) {
      return false;
    }
    // In another namespace, the ids in the records would name strangers.
    return job.launcher_id != no_process;
  }();
  return is_possible;
}

}  // namespace

FarAddress FarAddress::of(const std::byte* data, Count bytes) {
  if (const SharedPlace place = place_in_heap(data, bytes)) {
    return FarAddress(-static_cast<Count>(place));
  }
  const auto address = static_cast<Count>(handle_number(data));
  return FarAddress(address > 0 && may_attach() ? address : 0);  // A tag may set the top bit.
}

bool may_attach() {
  return is_attach_possible();
}

bool read_attached(ProcessIndex process, const std::byte* theirs, std::byte* ours, Count bytes) {
  if (process == job.process) {
    std::memmove(ours, theirs, bytes);
    return true;
  }
  return is_attach_possible() =
             may_attach() && read_process(job.record_of(process).pid, theirs, ours, bytes);
}

bool write_attached(ProcessIndex process, std::byte* theirs, const std::byte* ours, Count bytes) {
  return is_attach_possible() =
             may_attach() && write_process(job.record_of(process).pid, theirs, ours, bytes);
}

}  // namespace minimpi
