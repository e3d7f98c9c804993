// The blocks of our own mpif.h. A stand-in has those of its MPI instead.
#include "library/commons.hpp"

namespace minimpi::fortran {

#define MINIMPI_COMMON(name) \
  const Common name(&minimpi_##name##_, "minimpi_" #name "_", 0, "libminimpi_commons.so")

MINIMPI_COMMON(bottom);
MINIMPI_COMMON(in_place);
MINIMPI_COMMON(buffer_automatic);
MINIMPI_COMMON(errcodes_ignore);
MINIMPI_COMMON(unweighted);
MINIMPI_COMMON(weights_empty);
MINIMPI_COMMON(argv_null);
MINIMPI_COMMON(argvs_null);
MINIMPI_COMMON(status_ignore);
MINIMPI_COMMON(statuses_ignore);

#undef MINIMPI_COMMON

}  // namespace minimpi::fortran
