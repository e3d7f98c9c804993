/* Exports the conversions that mpi.h has inline, for callers without that header: a Fortran
 * interface with bind(C), or a configure script. */
#define MINIMPI_CONVERSION __attribute__((weak, visibility("default")))
#define MINIMPI_PROFILED_CONVERSION __attribute__((visibility("default")))

#include <mpi.h>
