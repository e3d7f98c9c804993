// The operations of extras.txt.
#pragma once

#include <mpi.h>

namespace minimpi::fortran {

int init();
int init_thread(int required, int* provided);
int session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session* session);
int flush_and_abort(MPI_Comm comm, int code);

inline int info_create_env(MPI_Info* info) {
  return PMPI_Info_create_env(0, nullptr, info);
}

inline void pcontrol(int level) {
  PMPI_Pcontrol(level);
}

int abi_get_fortran_info(MPI_Info* info);
int abi_get_fortran_booleans(int size, void* true_value, void* false_value, int* is_set);

/// The call alone does the job: the compiler must assume that it reads and writes the buffer.
inline void f_sync_reg(void* /*buffer*/) {}

int copy_status(const MPI_Status* from, MPI_Status* to);

/// The low 32 bits, so only the difference of two such addresses has a meaning.
int narrow_address(const void* location, int* address);
int type_hindexed(int count, const int* lengths, const int* displacements, MPI_Datatype old,
                  MPI_Datatype* type);
int type_struct(int count, const int* lengths, const int* displacements, const MPI_Datatype* types,
                MPI_Datatype* type);
int type_extent(MPI_Datatype type, int* extent);
int type_lb(MPI_Datatype type, int* displacement);
int type_ub(MPI_Datatype type, int* displacement);

constexpr auto type_hvector = PMPI_Type_create_hvector;
constexpr auto errhandler_create = PMPI_Comm_create_errhandler;
constexpr auto errhandler_set = PMPI_Comm_set_errhandler;
constexpr auto errhandler_get = PMPI_Comm_get_errhandler;

}  // namespace minimpi::fortran
