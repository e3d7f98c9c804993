// MPI_Pack and its relatives. Packed data has no header: it is what a message would carry.

#include "datatype/calls.hpp"
#include "datatype/external.hpp"

namespace minimpi {
namespace {

void check_communicator(MPI_Comm comm) {
  if (handles.find(handle_number(comm), Kind::comm) == nullptr) {
    fail_bad_handle(handle_number(comm), Kind::comm);
  }
}

void check_representation(const std::string& representation) {
  if (representation != "external32") {
    fail(MPI_ERR_UNSUPPORTED_DATAREP, "the data representation is \"", representation,
         "\"; it must be \"external32\"");
  }
}

/// The next `bytes` of the program's packed buffer. Moves `position` past them.
std::byte* advance(const void* packed, Count size, Count& position, Count bytes) {
  not_negative(size, "the size of the packed buffer");
  not_negative(position, "the position", MPI_ERR_ARG);
  if (bytes > size - position) {
    fail(MPI_ERR_TRUNCATE, counted(bytes, "byte"), " from position ", position,
         " would pass the end of the packed buffer, which has ", size);
  }
  if (packed == nullptr && bytes > 0) {
    fail(MPI_ERR_BUFFER, "the packed buffer is a null pointer");
  }
  return displaced(packed, std::exchange(position, position + bytes));
}

}  // namespace

void pack(const Buffer& data, void* packed, Count size, Count& position, MPI_Comm comm) {
  check_communicator(comm);
  data.pack(0, data.bytes(), advance(packed, size, position, data.bytes()));
}

void unpack(const void* packed, Count size, Count& position, const Buffer& data, MPI_Comm comm) {
  check_communicator(comm);
  data.unpack(0, data.bytes(), advance(packed, size, position, data.bytes()));
}

Count pack_size(Count count, const Datatype& type, MPI_Comm comm) {
  check_communicator(comm);
  return checked_product(count, type.size());
}

void pack_external(const std::string& representation, const Buffer& data, void* packed, Count size,
                   Count& position) {
  check_representation(representation);
  to_external(data, advance(packed, size, position, external_bytes(data)));
}

void unpack_external(const std::string& representation, const void* packed, Count size,
                     Count& position, const Buffer& data) {
  check_representation(representation);
  const Count bytes = external_bytes(data);
  from_external(std::span(advance(packed, size, position, bytes), bytes), data);
}

Count pack_external_size(const std::string& representation, Count count, const Datatype& type) {
  check_representation(representation);
  return checked_product(count, type.external_size());
}

}  // namespace minimpi
