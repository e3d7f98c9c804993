#include "message/status.hpp"

#include "datatype/elements.hpp"

namespace minimpi {

Count get_count(const MPI_Status& status, const Datatype& type) {
  return items_in(Status::read(status).bytes, type);
}

Count get_elements(const MPI_Status& status, const Datatype& type) {
  return elements_in(Status::read(status).bytes, type);
}

bool test_cancelled(const MPI_Status& status) {
  return Status::read(status).is_cancelled;
}

int status_get_source(const MPI_Status& status) {
  return status.MPI_SOURCE;
}

int status_get_tag(const MPI_Status& status) {
  return status.MPI_TAG;
}

int status_get_error(const MPI_Status& status) {
  return status.MPI_ERROR;
}

void status_set_source(MPI_Status& status, int source) {
  status.MPI_SOURCE = source;
}

void status_set_tag(MPI_Status& status, int tag) {
  status.MPI_TAG = tag;
}

void status_set_error(MPI_Status& status, int error) {
  status.MPI_ERROR = error;
}

void status_set_cancelled(MPI_Status& status, bool is_cancelled) {
  status.MPI_internal[2] = is_cancelled ? 1 : 0;
}

void status_set_elements(MPI_Status& status, const Datatype& type, Count elements) {
  const Count bytes = bytes_of_elements(not_negative(elements, "count"), type);
  std::memcpy(&status.MPI_internal[0], &bytes, sizeof bytes);
}

}  // namespace minimpi
