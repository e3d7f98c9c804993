// Fortran's special variables, logicals, indices and error codes.
#pragma once

#include <string>

#include "library/commons.hpp"
#include "library/handles.hpp"

// MPI_IN_PLACE and its like are variables, recognised by address. Beside the common blocks of
// mpif.h, the modules have these. A program's own copy of one replaces ours, so they must stay
// visible and must not be bound within this library.
#pragma GCC visibility push(default)
extern "C" {
extern int minimpi_f90_bottom, minimpi_f90_in_place, minimpi_f90_buffer_automatic,
    minimpi_f90_errcodes_ignore, minimpi_f90_unweighted, minimpi_f90_weights_empty;
extern char minimpi_f90_argv_null, minimpi_f90_argvs_null;
extern MPI_Status minimpi_f08_status_ignore, minimpi_f08_statuses_ignore;
/// Only for programs that were built with the first release of the module mpi.
extern MPI_Status minimpi_f90_status_ignore, minimpi_f90_statuses_ignore;
}
#pragma GCC visibility pop

namespace minimpi::fortran {

bool is_one_of(const void* address, const Common& common, const auto&... variables) {
  return common.is_at(address) || ((address == &variables) || ...);
}

inline bool is_in_place(const void* buffer) {
  return is_one_of(buffer, in_place, minimpi_f90_in_place);
}

void* buffer_argument(void* buffer);
/// A status is the same eight integers in C.
MPI_Status* status_argument(int* status);
int* weights_argument(int* weights);
int* error_codes_argument(int* codes);

/// How many blocks MPI_Alltoallw has, and MPI_Neighbor_alltoallw in each direction.
int peers(MPI_Comm comm);
int indegree(MPI_Comm comm);
int outdegree(MPI_Comm comm);
bool is_root(int root, MPI_Comm comm);

/// `ierror` is optional in mpi_f08.
inline void report(int code, int* ierror) {
  if (ierror != nullptr) {
    *ierror = code;
  }
}

/// Thrown for a call that cannot be passed on to C.
struct Refusal {
  int error_class;
  std::string reason;
};

/// Calls the object's error handler, with a code whose string gives the reason, and returns that.
template <class Owner>
int raise_refusal(const Refusal& refusal, const char* call, Owner owner);

/// The same for the exception in flight: a Refusal, or a lack of memory. Others fly on.
template <class Owner>
int raise_failure(const char* call, Owner owner);

class LogicalResult : Converter {
 public:
  explicit LogicalResult(int* variable) : variable_(variable) {}
  ~LogicalResult() { *variable_ = value_ != 0 ? 1 : 0; }

  operator int*() { return &value_; }

 private:
  int* variable_;
  int value_ = 0;
};

/// Places in an array of requests, which Fortran counts from 1. The call sets `count`.
class Indices : Converter {
 public:
  Indices(int* indices, int* count) : indices_(indices), count_(count) { *count = MPI_UNDEFINED; }
  ~Indices() {
    std::for_each_n(indices_, std::max(*count_, 0), [](int& index) { ++index; });
  }

  operator int*() { return indices_; }

 private:
  int* indices_;
  const int* count_;
};

class Index : Converter {
 public:
  explicit Index(int* variable) : variable_(variable) {}
  ~Index() { *variable_ = value_ >= 0 ? value_ + 1 : value_; }

  operator int*() { return &value_; }

 private:
  int* variable_;
  int value_ = MPI_UNDEFINED;
};

/// The address that detaching a buffer gives. `variable` may be null.
class DetachedBuffer : Converter {
 public:
  explicit DetachedBuffer(MPI_Aint* variable) : variable_(variable) {}
  ~DetachedBuffer();

  operator void*() { return static_cast<void*>(&address_); }

 private:
  MPI_Aint* variable_;
  void* address_ = nullptr;
};

}  // namespace minimpi::fortran
