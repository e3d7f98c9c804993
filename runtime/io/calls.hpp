// The calls that move data. They differ in where they start, whether all ranks take part, and how
// they complete.
#pragma once

#include "io/access.hpp"

namespace minimpi {

/// A file, and an explicit offset in it or none.
struct FilePlace {
  FilePlace(MPI_File handle) : file(lookup<File>(handle)) {}  // NOLINT(*-explicit-*): a group
  FilePlace(MPI_File handle, Count its_offset) : file(lookup<File>(handle)), offset(its_offset) {}

  File& file;
  std::optional<Count> offset;
};

/// Which pointer a call without an offset uses. A collective takes the shared one in rank order.
enum class Pointer : std::uint8_t { own, shared };

Status access_alone(Way way, Pointer pointer, const FilePlace& place, const Buffer& data);
Ref<Request> access_together(Way way, Pointer pointer, const FilePlace& place, const Buffer& data);
void complete_access(Request& request, MPI_Status* status);
void begin_split(Way way, Pointer pointer, const FilePlace& place, const Buffer& data);
void file_end(File& file, const void* data, MPI_Status* status);

template <Way way, Pointer pointer = Pointer::own>
void file_access(const FilePlace& place, const Buffer& data, MPI_Status* status) {
  access_alone(way, pointer, place, data).write(status);
}

/// The page cache takes the data at the speed of memory, so there is nothing to overlap.
template <Way way, Pointer pointer = Pointer::own>
Ref<Request> file_iaccess(const FilePlace& place, const Buffer& data) {
  return finished_request(&place.file, access_alone(way, pointer, place, data));
}

template <Way way, Pointer pointer = Pointer::own>
void file_access_all(const FilePlace& place, const Buffer& data, MPI_Status* status) {
  complete_access(*access_together(way, pointer, place, data), status);
}

template <Way way>
Ref<Request> file_iaccess_all(const FilePlace& place, const Buffer& data) {
  return access_together(way, Pointer::own, place, data);
}

template <Way way, Pointer pointer = Pointer::own>
void file_begin(const FilePlace& place, const Buffer& data) {
  begin_split(way, pointer, place, data);
}

}  // namespace minimpi
