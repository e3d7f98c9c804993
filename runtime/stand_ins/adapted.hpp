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

/// After a detach: MPI_BUFFER_AUTOMATIC becomes theirs.
void convert_detached(int code, void* address);

/// Whether this code of theirs is a class that the standard lacks. No call of ours returns one.
bool is_their_own_class(int code);

}  // namespace minimpi::stand_in
