// What a compiler knows of the buffers of the next call: their types and sizes. It comes from the
// macros of `mpicc --check` and from Fortran's descriptors; see minimpi/buffers.h.
#pragma once

#include "base/call.hpp"

namespace minimpi {

struct DeclaredBuffer {
  const void* address;
  /// These three are as in minimpi/buffers.h.
  int element;
  std::size_t bytes;
  int source;
};

/// Returns whether check_declarations() will look at it.
bool declare_buffer(const DeclaredBuffer& buffer);
void refuse_next_call(int error_class, const char* reason);

/// Throws if the call is refused.
void check_declarations(Call& call);

}  // namespace minimpi
