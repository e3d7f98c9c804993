#include "io/calls.hpp"

#include <numeric>

#include "collective/calls.hpp"
#include "io/agreement.hpp"
#include "io/collective_access.hpp"
#include "message/progress.hpp"

namespace minimpi {
namespace {

/// A pointer moves by what was asked for, even if the file ends sooner.
void place_access(Access& access, Pointer pointer, const FilePlace& place) {
  File& file = place.file;
  if (pointer == Pointer::shared) {
    access.place_at(file.shared().pointer.fetch_add(access.etypes()));
    return;
  }
  file.check_seekable();
  access.place_at(place.offset.value_or(file.pointer));
  if (!place.offset) {
    file.pointer += access.etypes();
  }
}

/// Collective: moves the shared pointer past the data of all ranks, and returns this rank's offset.
Count take_turn(File& file, const Buffer& data) {
  Count etypes = 0;
  together(*file.comm, [&] { etypes = file.view.size_in_file(data) / file.view.unit(); });
  const std::vector<Count> all = allgather_value(etypes, *file.comm);
  const Count start = by_first_rank(*file.comm, [&] {
    return file.shared().pointer.fetch_add(std::accumulate(all.begin(), all.end(), Count{0}));
  });
  return std::accumulate(all.begin(), all.begin() + file.comm->rank(), start);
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
