// While one of these lives, this thread's MPI calls are ours, and traces leave them out.
#pragma once

#include "library/handles.hpp"

// As in minimpi/layer.h, which only one file of a library may include.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void minimpi_count_own_calls(int change);
[[gnu::weak, gnu::visibility("default")]] void minimpi_substitute(int made, long long count,
                                                                  int given);
}

namespace minimpi::fortran {

class OwnCalls : Converter {
 public:
  OwnCalls() { count(1); }
  ~OwnCalls() { count(-1); }

 private:
  /// Another MPI has no such function.
  static void count(int change) {
    if (minimpi_count_own_calls != nullptr) {
      minimpi_count_own_calls(change);
    }
  }
};

}  // namespace minimpi::fortran
