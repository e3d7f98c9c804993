// The standard ABI, as a stand-in sees it.
//
// A stand-in exports the very names that mpi.h declares, with other types. So it never calls one of
// them by name: it calls `standard.Send` and so on, which loading.cpp has looked up in libmpi_abi.
//
// Beyond that ABI it relies on two facts about our library, without which every call would cost
// several: a handle is its own Fortran integer, and a status holds what `Received` describes.
// loading.cpp also tells the library their MPI_BSEND_OVERHEAD.
#pragma once

#define MINIMPI_LEGACY_H  // Its inline functions have names that a stand-in exports.
#include <mpi.h>

#include <cstdint>
#include <cstring>

namespace minimpi::stand_in {

/// Generated, with a pointer for each function.
struct Standard;
[[gnu::visibility("hidden")]] extern Standard standard;

/// The hidden part of a status.
struct Received {
  std::uint64_t bytes;
  bool is_cancelled;

  static Received from(const MPI_Status& status) {
    Received received{0, status.MPI_internal[2] != 0};
    std::memcpy(&received.bytes, status.MPI_internal, sizeof bytes);
    return received;
  }

  void write(MPI_Status& status) const {
    std::memcpy(status.MPI_internal, &bytes, sizeof bytes);
    status.MPI_internal[2] = static_cast<int>(is_cancelled);
  }
};

template <class Handle>
int number_of(Handle handle) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(handle));
}

template <class Handle>
Handle handle_of(int number) {
  return reinterpret_cast<Handle>(std::uintptr_t{static_cast<unsigned>(number)});
}

/// Our numbers for MPI_LB and MPI_UB, which MPI-3 removed. They name nothing in the standard ABI.
constexpr int lower_bound_marker = 0xffe;
constexpr int upper_bound_marker = 0xfff;

/// Ends the job, because the program uses something of the other MPI that we do not have.
[[noreturn, gnu::cold]] void refuse(const char* feature);

}  // namespace minimpi::stand_in
