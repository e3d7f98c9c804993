#include "library/commons.hpp"

#include <dlfcn.h>

namespace minimpi::fortran {
namespace {

/// Where the loader will bind a later library's use of `symbol`; null if that is not settled.
const void* find_for_all(const char* symbol, const char* library) {
  static void* const program = dlopen(nullptr, RTLD_LAZY);
  if (dlsym(program, symbol) == nullptr) {
    dlopen(library, RTLD_LAZY | RTLD_GLOBAL | RTLD_NODELETE);
  }
  return dlsym(program, symbol);
}

}  // namespace

Common::Common(const void* block, const char* symbol, int offset, const char* library)
    : ours(static_cast<const char*>(block) + offset), later(find_for_all(symbol, library)) {
  later = later != nullptr ? static_cast<const char*>(later) + offset : ours;
}

}  // namespace minimpi::fortran
