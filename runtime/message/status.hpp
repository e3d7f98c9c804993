// Statuses. The hidden part of an MPI_Status holds the bytes that arrived, so that any datatype can
// be asked about them later.
#pragma once

#include <cstring>

#include "datatype/datatype.hpp"

namespace minimpi {

/// By default, the standard's empty status.
struct Status {
  int source = MPI_ANY_SOURCE;
  int tag = MPI_ANY_TAG;
  Count bytes = 0;
  bool is_cancelled = false;

  /// Leaves MPI_ERROR alone, as the standard asks.
  void write(MPI_Status* out) const {
    if (out != MPI_STATUS_IGNORE) {
      out->MPI_SOURCE = source;
      out->MPI_TAG = tag;
      std::memcpy(&out->MPI_internal[0], &bytes, sizeof bytes);
      out->MPI_internal[2] = is_cancelled ? 1 : 0;
    }
  }

  static Status read(const MPI_Status& from) {
    Status status{from.MPI_SOURCE, from.MPI_TAG, 0, from.MPI_internal[2] != 0};
    std::memcpy(&status.bytes, &from.MPI_internal[0], sizeof bytes);
    return status;
  }
};

constexpr Status proc_null_status{MPI_PROC_NULL};

Count get_count(const MPI_Status& status, const Datatype& type);
Count get_elements(const MPI_Status& status, const Datatype& type);
bool test_cancelled(const MPI_Status& status);
int status_get_source(const MPI_Status& status);
int status_get_tag(const MPI_Status& status);
int status_get_error(const MPI_Status& status);
void status_set_source(MPI_Status& status, int source);
void status_set_tag(MPI_Status& status, int tag);
void status_set_error(MPI_Status& status, int error);
void status_set_cancelled(MPI_Status& status, bool is_cancelled);
void status_set_elements(MPI_Status& status, const Datatype& type, Count elements);

}  // namespace minimpi
