// What needs more than a conversion of each argument by itself. Unless a comment says otherwise,
// arguments and error codes here are ours.
#pragma once

#include "stand_ins/converters.hpp"

namespace minimpi::stand_in {

// Programs compare these with the header that they were built with.
int get_version(int* version, int* subversion);
int get_library_version(char* version, int* length);
/// The standard's answer for a library that has another ABI.
int abi_get_version(int* major, int* minor);

/// Some of the integers are constants, and become theirs.
int type_get_contents(MPI_Datatype type, int most_integers, int most_addresses, int most_types,
                      int* integers, MPI_Aint* addresses, MPI_Datatype* types);
int type_get_contents(MPI_Datatype type, MPI_Count most_integers, MPI_Count most_addresses,
                      MPI_Count most_counts, MPI_Count most_types, int* integers,
                      MPI_Aint* addresses, MPI_Count* counts, MPI_Datatype* types);

/// Takes MPI_LB and MPI_UB among the types.
int type_create_struct(int count, const int* lengths, const MPI_Aint* displacements,
                       const MPI_Datatype* types, MPI_Datatype* made);
/// Gives lb * `of_lb` + extent * `of_extent`.
int sum_bounds(MPI_Datatype type, int of_lb, int of_extent, MPI_Aint* result);

int copy_status(const TheirStatus* from, TheirStatus* to);

/// How many blocks MPI_Alltoallw has, and MPI_Neighbor_alltoallw in each direction.
int peers(MPI_Comm comm);
int indegree(MPI_Comm comm);
int outdegree(MPI_Comm comm);
bool is_root(int root, MPI_Comm comm);
MPI_Count sum_of(const int* numbers, int count);

/// The value of an attribute. Some predefined ones point to a constant, which becomes theirs.
class AttributeResult : Converter {
 public:
  AttributeResult(void* variable, int keyval)
      : variable_(static_cast<void**>(variable)), keyval_(keyval) {}
  ~AttributeResult();

  operator void*() { return variable_ != nullptr ? static_cast<void*>(&attribute_) : nullptr; }

 private:
  void** variable_;
  int keyval_;
  void* attribute_ = this;
};

/// Their MPI_BSEND_OVERHEAD is less than ours, so a buffer that is just large enough for them would
/// be too small. We attach a larger one in its place.
struct Attached {
  /// `buffer` is theirs.
  Attached(void* buffer, MPI_Count their_size);
  /// After the call.
  void settle(int code) const;

  void* address;
  MPI_Count size;
};

/// After a detach, puts their buffer in the place of ours, and returns its size.
MPI_Count restore_buffer(void** address, MPI_Count size);

template <class Number>
void restore_attached(int code, void* address, Number* size) {
  if (code == MPI_SUCCESS) {
    *size = static_cast<Number>(restore_buffer(static_cast<void**>(address), *size));
  }
}

}  // namespace minimpi::stand_in
