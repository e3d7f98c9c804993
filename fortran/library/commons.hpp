// The common blocks of mpif.h, which hold MPI_IN_PLACE and its like. They are known by address.
//
// Every program and library that includes mpif.h defines them, and the loader binds all uses to the
// first definition that it finds. But libraries that were loaded with RTLD_LOCAL, as Python loads
// its modules, do not see each other, so each would keep its own. If this library is loaded that
// way, it therefore loads one more set for all to see, libminimpi_commons, which later ones take.
#pragma once

#include <mpi.h>

// A program's own copy replaces ours, so these must stay visible, and not be bound in this library.
#pragma GCC visibility push(default)
extern "C" {
extern int minimpi_bottom_, minimpi_in_place_, minimpi_buffer_automatic_, minimpi_errcodes_ignore_,
    minimpi_unweighted_, minimpi_weights_empty_;
extern char minimpi_argv_null_, minimpi_argvs_null_;
extern MPI_Status minimpi_status_ignore_, minimpi_statuses_ignore_;
}
#pragma GCC visibility pop

namespace minimpi::fortran {

/// One variable: as this library sees it, and as the libraries that are loaded later do.
struct Common {
  /// It lies `offset` bytes into the block. `library` has the set of blocks for all to see.
  Common(const void* block, const char* symbol, int offset, const char* library);

  [[nodiscard]] bool is_at(const void* address) const {
    return address == ours || address == later;
  }

  const void* ours;
  const void* later;
};

extern const Common bottom, in_place, buffer_automatic, errcodes_ignore, unweighted, weights_empty,
    argv_null, argvs_null, status_ignore, statuses_ignore;

}  // namespace minimpi::fortran
