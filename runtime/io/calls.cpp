#include "io/calls.hpp"

#include <algorithm>
#include <numeric>

#include "collective/calls.hpp"
#include "io/collective_access.hpp"
#include "message/arbiter.hpp"
#include "message/progress.hpp"

namespace minimpi {
namespace {

/// A pointer moves by what was asked for, even if the file ends sooner.
void place_access(Access& access, Pointer pointer, const FilePlace& place) {
  File& file = place.file;
  if (pointer == Pointer::shared) {
    await_order({file.comm->context(), SharedAction::Sort::write});
    access.place_at(file.shared().pointer.fetch_add(access.etypes()));
    return;
  }
  file.check_seekable();
  access.place_at(place.offset.value_or(file.pointer));
  if (!place.offset) {
    file.pointer += access.etypes();
  }
}

Count etypes_or_none(const View& view, const Buffer& data) {
  try {
    return view.size_in_file(data) / view.unit();
  } catch (const Error&) {
    return 0;  // The access fails in the same way, and tells all ranks.
  }
}

/// Collective: moves the shared pointer past the data of all ranks, and returns this rank's offset.
Count take_turn(File& file, const Buffer& data) {
  struct Turn {
    Count etypes;
    Count pointer;
  };
  std::atomic<Count>& pointer = file.shared().pointer;
  const auto turns = allgather_value(Turn{etypes_or_none(file.view, data), pointer}, *file.comm);
  // The pointer only grows here, and the last rank to come saw what every earlier access left.
  Count start = std::ranges::max(turns, {}, &Turn::pointer).pointer;
  const auto offset_after = [&](int ranks) {
    const auto add = [](Count sum, Turn turn) { return checked_sum(sum, turn.etypes); };
    return std::accumulate(turns.begin(), turns.begin() + ranks, start, add);
  };
  const Count offset = offset_after(file.comm->rank());
  pointer.compare_exchange_strong(start, offset_after(file.comm->size()));  // Only one rank does.
  return offset;
}

}  // namespace

Status access_alone(Way way, Pointer pointer, const FilePlace& place, const Buffer& data) {
  Access access(place.file, way, data);
  place_access(access, pointer, place);
  access.run();
  return access.status();
}

Ref<Request> access_together(Way way, Pointer pointer, const FilePlace& place, const Buffer& data) {
  File& file = place.file;
  file.check_no_split();
  if (pointer == Pointer::shared) {
    const Count offset = take_turn(file, data);
    return start_collective_access(file, way, data,
                                   [&](Access& access) { access.place_at(offset); });
  }
  return start_collective_access(file, way, data,
                                 [&](Access& access) { place_access(access, pointer, place); });
}

void complete_access(Request& request, MPI_Status* status) {
  await(request);
  request.report(status);
}

void begin_split(Way way, Pointer pointer, const FilePlace& place, const Buffer& data) {
  place.file.split = access_together(way, pointer, place, data);
}

void file_end(File& file, const void* /*data*/, MPI_Status* status) {
  if (!file.split) {
    fail(MPI_ERR_IO, "no split collective has begun on this file");
  }
  complete_access(*std::exchange(file.split, nullptr), status);
}

}  // namespace minimpi
