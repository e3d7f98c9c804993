#include "library/commons.hpp"

#include <dlfcn.h>

namespace minimpi::fortran {
namespace {

/// Where the loader will bind a later library's use of `symbol`; null if that is not settled.
const void* find_for_all(const char* symbol) {
  static void* const program = dlopen(nullptr, RTLD_LAZY);
  if (dlsym(program, symbol) == nullptr) {
    dlopen("libminimpi_commons.so", RTLD_LAZY | RTLD_GLOBAL | RTLD_NODELETE);
  }
  return dlsym(program, symbol);
}

}  // namespace

Common::Common(const void* variable, const char* symbol)
    : ours(variable), later(find_for_all(symbol)) {
  later = later != nullptr ? later : ours;
}

#define MINIMPI_COMMON(name) const Common name(&minimpi_##name##_, "minimpi_" #name "_")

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
