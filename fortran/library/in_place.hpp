// The calls of the minimpi module. The generated entry points add the datatype of each kind.
#pragma once

#include <climits>

#include "library/sections.hpp"

namespace minimpi::fortran {

/// A root beyond int stays out of range.
template <class Integer>
int root_or_first(const Integer* root) {
  return root != nullptr ? static_cast<int>(std::clamp<Integer>(*root, INT_MIN, INT_MAX)) : 0;
}

/// Calls `run(address, elements, comm)` on the array or, if it is strided, on a copy of it.
int on_elements(const CFI_cdesc_t& array, const int* comm, auto run) {
  MPI_Comm chosen = comm != nullptr ? to_c<MPI_Comm>(*comm) : MPI_COMM_WORLD;
  const Shape shape = shape_of(array);
  if (shape.is_strided) [[unlikely]] {
    try {
      return run(Sections().contiguous(array, Use::replaced), shape.elements, chosen);
    } catch (...) {
      return raise_failure("copying an array section", chosen);
    }
  }
  return run(array.base_addr, shape.elements, chosen);
}

inline int allreduce(const CFI_cdesc_t& array, MPI_Datatype type, MPI_Op op, const int* given) {
  return on_elements(array, given, [=](void* data, MPI_Count count, MPI_Comm comm) {
    return PMPI_Allreduce_c(MPI_IN_PLACE, data, count, type, op, comm);
  });
}

[[gnu::noinline]] inline int reduce(const CFI_cdesc_t& array, MPI_Datatype type, MPI_Op op,
                                    int root, const int* given) {
  return on_elements(array, given, [=](void* data, MPI_Count count, MPI_Comm comm) {
    return is_root(root, comm) ? PMPI_Reduce_c(MPI_IN_PLACE, data, count, type, op, root, comm)
                               : PMPI_Reduce_c(data, nullptr, count, type, op, root, comm);
  });
}

[[gnu::noinline]] inline int broadcast(const CFI_cdesc_t& array, MPI_Datatype type, int root,
                                       const int* given) {
  const auto items_in_element = static_cast<MPI_Count>(type == MPI_CHARACTER ? array.elem_len : 1);
  return on_elements(array, given, [=](void* data, MPI_Count count, MPI_Comm comm) {
    return PMPI_Bcast_c(data, count * items_in_element, type, root, comm);
  });
}

}  // namespace minimpi::fortran
