// The operations of bindings/table/datatypes.txt.
#pragma once

#include <string>
#include <tuple>

#include "datatype/buffer.hpp"

namespace minimpi {

// constructors.cpp

Ref<Datatype> type_contiguous(Count count, Datatype& old, Form form);
Ref<Datatype> type_vector(Count count, Count length, Count stride, Datatype& old, Form form);
Ref<Datatype> type_create_hvector(Count count, Count length, Count stride, Datatype& old,
                                  Form form);
Ref<Datatype> type_indexed(Count count, Counts lengths, Counts displacements, Datatype& old,
                           Form form);
Ref<Datatype> type_create_hindexed(Count count, Counts lengths, Counts displacements, Datatype& old,
                                   Form form);
Ref<Datatype> type_create_indexed_block(Count count, Count length, Counts displacements,
                                        Datatype& old, Form form);
Ref<Datatype> type_create_hindexed_block(Count count, Count length, Counts displacements,
                                         Datatype& old, Form form);
Ref<Datatype> type_create_struct(Count count, Counts lengths, Counts displacements,
                                 const MPI_Datatype* types, Form form);
Ref<Datatype> type_create_subarray(int dimensions, Counts sizes, Counts subsizes, Counts starts,
                                   int order, Datatype& old, Form form);
Ref<Datatype> type_create_darray(int size, int rank, int dimensions, Counts sizes,
                                 const int* distributions, const int* block_lengths,
                                 const int* grid, int order, Datatype& old, Form form);
Ref<Datatype> type_create_resized(Datatype& old, Count lb, Count extent, Form form);

inline void type_commit(MPI_Datatype& handle) {
  lookup<Datatype>(handle).commit();
}

// predefined.cpp

Datatype* type_create_f90_integer(int range);
Datatype* type_create_f90_real(int precision, int range);
Datatype* type_create_f90_complex(int precision, int range);
Datatype* type_match_size(int type_class, int size);
/// Null if no predefined pair has these two.
Datatype* type_get_value_index(const Datatype& value, const Datatype& index);

// queries.cpp

inline Count type_size(const Datatype& type) {
  return type.size();
}

inline std::tuple<Count, Count> type_get_extent(const Datatype& type) {
  return {type.lb(), type.extent()};
}

inline std::tuple<Count, Count> type_get_true_extent(const Datatype& type) {
  return {type.true_lb(), type.true_extent()};
}

std::tuple<Count, Count, Count, int> type_get_envelope(const Datatype& type);
std::tuple<Count, Count, Count, Count, int> type_get_large_envelope(const Datatype& type);
void type_get_contents(const Datatype& type, int max_integers, int max_addresses, int max_types,
                       int* integers, MPI_Aint* addresses, MPI_Datatype* types);
void type_get_large_contents(const Datatype& type, Count max_integers, Count max_addresses,
                             Count max_large_counts, Count max_types, int* integers,
                             MPI_Aint* addresses, Count* large_counts, MPI_Datatype* types);

inline MPI_Aint get_address(const void* location) {
  return reinterpret_cast<MPI_Aint>(location);
}

inline MPI_Aint aint_add(MPI_Aint base, MPI_Aint displacement) {
  return static_cast<MPI_Aint>(handle_number(base) + handle_number(displacement));
}

inline MPI_Aint aint_diff(MPI_Aint left, MPI_Aint right) {
  return static_cast<MPI_Aint>(handle_number(left) - handle_number(right));
}

// pack.cpp

void pack(const Buffer& data, void* packed, Count size, Count& position, MPI_Comm comm);
void unpack(const void* packed, Count size, Count& position, const Buffer& data, MPI_Comm comm);
Count pack_size(Count count, const Datatype& type, MPI_Comm comm);
void pack_external(const std::string& representation, const Buffer& data, void* packed, Count size,
                   Count& position);
void unpack_external(const std::string& representation, const void* packed, Count size,
                     Count& position, const Buffer& data);
Count pack_external_size(const std::string& representation, Count count, const Datatype& type);

}  // namespace minimpi
