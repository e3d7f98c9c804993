/* Names that the standard ABI leaves out but real programs use. The functions are inline, so a
 * program that uses them still needs nothing but the ABI. Include <mpi.h>, not this file. */
#ifndef MINIMPI_LEGACY_H
#define MINIMPI_LEGACY_H

#define MINIMPI_INLINE static __inline__ __attribute__((__unused__))

/* ---- Handles and statuses to and from Fortran ---- */

typedef int MPI_Fint;
typedef MPI_Status MPI_F08_status;

/* Null unless the program has Fortran in it. */
#define MINIMPI_FORTRAN_VARIABLE(symbol) __asm__(symbol) __attribute__((__weak__))
extern MPI_Fint minimpi_f_status[] MINIMPI_FORTRAN_VARIABLE("minimpi_status_ignore_");
extern MPI_Fint minimpi_f_statuses[] MINIMPI_FORTRAN_VARIABLE("minimpi_statuses_ignore_");
extern MPI_F08_status minimpi_f08_status[] MINIMPI_FORTRAN_VARIABLE("minimpi_f08_status_ignore");
extern MPI_F08_status minimpi_f08_statuses[] MINIMPI_FORTRAN_VARIABLE("minimpi_f08_statuses_ignore");
#define MPI_F_STATUS_IGNORE (&minimpi_f_status[0])
#define MPI_F_STATUSES_IGNORE (&minimpi_f_statuses[0])
#define MPI_F08_STATUS_IGNORE (&minimpi_f08_status[0])
#define MPI_F08_STATUSES_IGNORE (&minimpi_f08_statuses[0])

/* The library exports them too, by giving these two another meaning. */
#ifndef MINIMPI_CONVERSION
#define MINIMPI_CONVERSION MINIMPI_INLINE
#define MINIMPI_PROFILED_CONVERSION MINIMPI_INLINE
#endif

#define MINIMPI_TWINS(result, name, parameters, body) \
  MINIMPI_CONVERSION result MPI_##name parameters {   \
    body                                              \
  }                                                   \
  MINIMPI_PROFILED_CONVERSION result PMPI_##name parameters { body }

#define MINIMPI_FORTRAN_HANDLE(name, type)                                                  \
  MINIMPI_TWINS(MPI_Fint, name##_c2f, (type handle), return PMPI_##name##_toint(handle);) \
  MINIMPI_TWINS(type, name##_f2c, (MPI_Fint handle), return PMPI_##name##_fromint(handle);)

MINIMPI_FORTRAN_HANDLE(Comm, MPI_Comm)
MINIMPI_FORTRAN_HANDLE(Errhandler, MPI_Errhandler)
MINIMPI_FORTRAN_HANDLE(File, MPI_File)
MINIMPI_FORTRAN_HANDLE(Group, MPI_Group)
MINIMPI_FORTRAN_HANDLE(Info, MPI_Info)
MINIMPI_FORTRAN_HANDLE(Message, MPI_Message)
MINIMPI_FORTRAN_HANDLE(Op, MPI_Op)
MINIMPI_FORTRAN_HANDLE(Request, MPI_Request)
MINIMPI_FORTRAN_HANDLE(Session, MPI_Session)
MINIMPI_FORTRAN_HANDLE(Type, MPI_Datatype)
MINIMPI_FORTRAN_HANDLE(Win, MPI_Win)

/* A status is the same eight integers in all three interfaces. */
MINIMPI_INLINE int minimpi_copy_status(const void* from, void* to) {
  if (!from || !to) {
    PMPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_ARG);
    return MPI_ERR_ARG;
  }
  __builtin_memcpy(to, from, sizeof(MPI_Status));
  return MPI_SUCCESS;
}

#define MINIMPI_STATUS_COPY(name, From, To) \
  MINIMPI_TWINS(int, Status_##name, (const From* from, To* to), return minimpi_copy_status(from, to);)

MINIMPI_STATUS_COPY(c2f, MPI_Status, MPI_Fint)
MINIMPI_STATUS_COPY(f2c, MPI_Fint, MPI_Status)
MINIMPI_STATUS_COPY(c2f08, MPI_Status, MPI_F08_status)
MINIMPI_STATUS_COPY(f082c, MPI_F08_status, MPI_Status)
MINIMPI_STATUS_COPY(f2f08, MPI_Fint, MPI_F08_status)
MINIMPI_STATUS_COPY(f082f, MPI_F08_status, MPI_Fint)

/* ---- Calls of MPI-1 that MPI-3 removed ---- */

typedef MPI_Comm_errhandler_function MPI_Handler_function;

MINIMPI_INLINE int MPI_Address(const void* location, MPI_Aint* address) {
  return MPI_Get_address(location, address);
}

MINIMPI_INLINE int MPI_Type_hvector(int count, int blocklength, MPI_Aint stride,
                                    MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return MPI_Type_create_hvector(count, blocklength, stride, oldtype, newtype);
}

MINIMPI_INLINE int MPI_Type_hindexed(int count, const int blocklengths[],
                                     const MPI_Aint displacements[], MPI_Datatype oldtype,
                                     MPI_Datatype* newtype) {
  return MPI_Type_create_hindexed(count, blocklengths, displacements, oldtype, newtype);
}

MINIMPI_INLINE int MPI_Type_struct(int count, const int blocklengths[],
                                   const MPI_Aint displacements[], const MPI_Datatype types[],
                                   MPI_Datatype* newtype) {
  return MPI_Type_create_struct(count, blocklengths, displacements, types, newtype);
}

MINIMPI_INLINE int MPI_Type_extent(MPI_Datatype datatype, MPI_Aint* extent) {
  MPI_Aint lb = 0;
  return MPI_Type_get_extent(datatype, &lb, extent);
}

MINIMPI_INLINE int MPI_Type_lb(MPI_Datatype datatype, MPI_Aint* displacement) {
  MPI_Aint extent = 0;
  return MPI_Type_get_extent(datatype, displacement, &extent);
}

MINIMPI_INLINE int MPI_Type_ub(MPI_Datatype datatype, MPI_Aint* displacement) {
  MPI_Aint extent = 0;
  const int code = MPI_Type_get_extent(datatype, displacement, &extent);
  if (code == MPI_SUCCESS) {
    *displacement += extent;
  }
  return code;
}

MINIMPI_INLINE int MPI_Errhandler_create(MPI_Handler_function* function,
                                         MPI_Errhandler* errhandler) {
  return MPI_Comm_create_errhandler(function, errhandler);
}

MINIMPI_INLINE int MPI_Errhandler_set(MPI_Comm comm, MPI_Errhandler errhandler) {
  return MPI_Comm_set_errhandler(comm, errhandler);
}

MINIMPI_INLINE int MPI_Errhandler_get(MPI_Comm comm, MPI_Errhandler* errhandler) {
  return MPI_Comm_get_errhandler(comm, errhandler);
}

#undef MINIMPI_STATUS_COPY
#undef MINIMPI_FORTRAN_HANDLE
#undef MINIMPI_TWINS
#undef MINIMPI_FORTRAN_VARIABLE
#undef MINIMPI_PROFILED_CONVERSION
#undef MINIMPI_CONVERSION
#undef MINIMPI_INLINE

#endif
