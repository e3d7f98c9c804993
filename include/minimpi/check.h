/* What `mpicc --check` adds: each call that takes a buffer becomes a macro that also passes what the
 * compiler knows of that buffer, its element type and its size. A mismatch ends the job. All is
 * inline and uses only the ABI. Include <mpi.h>, not this file. */
#ifndef MINIMPI_CHECK_H
#define MINIMPI_CHECK_H

#pragma GCC system_header

#include <stddef.h>
#include <stdio.h>

#define MINIMPI_INLINE static __inline__ __attribute__((__unused__))

/* ---- Element types ---- */

/* Buffers of char, void, structs and the like may hold anything, so they are not listed. */
#define MINIMPI_ELEMENT_TYPES(X)  \
  X(short, 'i')                   \
  X(int, 'i')                     \
  X(long, 'i')                    \
  X(long long, 'i')               \
  X(unsigned short, 'u')          \
  X(unsigned int, 'u')            \
  X(unsigned long, 'u')           \
  X(unsigned long long, 'u')      \
  X(float, 'f')                   \
  X(double, 'f')                  \
  X(long double, 'f')

/* The sort ('i', 'u' or 'f'), above the size; 0 for anything else. */
#define MINIMPI_ELEMENT(type, sort) ((sort) << 8 | (int)sizeof(type))

#ifdef __cplusplus
extern "C++" {
template <class Type>
struct minimpi_element_of {
  enum { value = 0 };
};
template <class Type>
struct minimpi_element_of<const Type> : minimpi_element_of<Type> {};
template <class Type, size_t Length>
struct minimpi_element_of<Type[Length]> : minimpi_element_of<Type> {};
template <class Type, size_t Length>
struct minimpi_element_of<const Type[Length]> : minimpi_element_of<Type> {};
#define MINIMPI_SPECIALIZE(type, sort)            \
  template <>                                     \
  struct minimpi_element_of<type> {               \
    enum { value = MINIMPI_ELEMENT(type, sort) }; \
  };
MINIMPI_ELEMENT_TYPES(MINIMPI_SPECIALIZE)
template <class Type>
minimpi_element_of<Type> minimpi_pointee(const Type*);
minimpi_element_of<void> minimpi_pointee(...);
}
#define MINIMPI_MAY_BE_ENUM(element, datatype) 0
#define MINIMPI_ELEMENT_AT(buffer) decltype(minimpi_pointee(buffer))::value
#else
/* To C, most enums are unsigned ints. */
#define MINIMPI_MAY_BE_ENUM(element, datatype) \
  ((element) == MINIMPI_ELEMENT(unsigned, 'u') && (datatype) == MPI_INT)
#define MINIMPI_ASSOCIATE(type, sort)                                         \
  type* : MINIMPI_ELEMENT(type, sort), const type* : MINIMPI_ELEMENT(type, sort), \
      type(*)[] : MINIMPI_ELEMENT(type, sort),
#define MINIMPI_ELEMENT_AT(buffer) \
  __extension__ _Generic((buffer), MINIMPI_ELEMENT_TYPES(MINIMPI_ASSOCIATE) default : 0)
#endif

/* Only the first of the three is evaluated. The size is (size_t)-1 where it is not known. */
#define MINIMPI_BUFFER(buffer) (buffer), MINIMPI_ELEMENT_AT(buffer), __builtin_object_size(buffer, 0)

struct minimpi_datatype_facts {
  MPI_Datatype handle;
  const char* name;
  int element;
};

MINIMPI_INLINE struct minimpi_datatype_facts minimpi_facts_of(MPI_Datatype datatype) {
#define MINIMPI_FACTS(handle, type, sort) {handle, #handle, MINIMPI_ELEMENT(type, sort)}
  const struct minimpi_datatype_facts known[] = {
      MINIMPI_FACTS(MPI_CHAR, char, 'c'),
      MINIMPI_FACTS(MPI_SHORT, short, 'i'),
      MINIMPI_FACTS(MPI_INT, int, 'i'),
      MINIMPI_FACTS(MPI_LONG, long, 'i'),
      MINIMPI_FACTS(MPI_LONG_LONG, long long, 'i'),
      MINIMPI_FACTS(MPI_INT16_T, int16_t, 'i'),
      MINIMPI_FACTS(MPI_INT32_T, int32_t, 'i'),
      MINIMPI_FACTS(MPI_INT64_T, int64_t, 'i'),
      MINIMPI_FACTS(MPI_UNSIGNED_SHORT, unsigned short, 'u'),
      MINIMPI_FACTS(MPI_UNSIGNED, unsigned, 'u'),
      MINIMPI_FACTS(MPI_UNSIGNED_LONG, unsigned long, 'u'),
      MINIMPI_FACTS(MPI_UNSIGNED_LONG_LONG, unsigned long long, 'u'),
      MINIMPI_FACTS(MPI_UINT16_T, uint16_t, 'u'),
      MINIMPI_FACTS(MPI_UINT32_T, uint32_t, 'u'),
      MINIMPI_FACTS(MPI_UINT64_T, uint64_t, 'u'),
      MINIMPI_FACTS(MPI_FLOAT, float, 'f'),
      MINIMPI_FACTS(MPI_DOUBLE, double, 'f'),
      MINIMPI_FACTS(MPI_LONG_DOUBLE, long double, 'f'),
      {datatype, "", 0},
  };
  const struct minimpi_datatype_facts* facts = known;
  while (facts->handle != datatype) {
    ++facts;
  }
  return *facts;
}

/* The predefined type from which `datatype` is made by steps of whole elements, else
 * MPI_DATATYPE_NULL. Byte displacements may lead from one variable to another. */
MINIMPI_INLINE MPI_Datatype minimpi_base_of(MPI_Datatype datatype) {
  MPI_Count integers, addresses, counts, datatypes;
  int combiner;
  MPI_Datatype inner = MPI_DATATYPE_NULL, base = MPI_DATATYPE_NULL;
  PMPI_Type_get_envelope_c(datatype, &integers, &addresses, &counts, &datatypes, &combiner);
  if (combiner == MPI_COMBINER_NAMED) {
    return datatype;
  }
  if (combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_CONTIGUOUS ||
      combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_INDEXED ||
      combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_SUBARRAY) {
    MPI_Count* room = (MPI_Count*)__builtin_malloc((counts + integers + 1) * sizeof(MPI_Count));
    PMPI_Type_get_contents_c(datatype, integers, 0, counts, 1, (int*)(room + counts), 0, room, &inner);
    __builtin_free(room);
    base = minimpi_base_of(inner);
    PMPI_Type_get_envelope_c(inner, &integers, &addresses, &counts, &datatypes, &combiner);
    if (combiner != MPI_COMBINER_NAMED && combiner != MPI_COMBINER_F90_REAL &&
        combiner != MPI_COMBINER_F90_COMPLEX && combiner != MPI_COMBINER_F90_INTEGER) {
      PMPI_Type_free(&inner);
    }
  }
  return base;
}

/* ---- The checks ---- */

struct minimpi_buffer_use {
  const char* file;
  int line;
  const char* call;
  const char* parameter;
  int element;
  size_t bytes;
};

/* As in minimpi/layer.h: traces leave out the calls that the checks make. */
#ifdef __cplusplus
extern "C"
#endif
__attribute__((__weak__)) void minimpi_count_own_calls(int change);

MINIMPI_INLINE void minimpi_own_calls(int change) {
  if (minimpi_count_own_calls) {
    minimpi_count_own_calls(change);
  }
}

/* Bad handles and calls at the wrong time are left for the call itself to report. */
MINIMPI_INLINE int minimpi_is_running(void) {
  int has_begun = 0, has_ended = 0;
  PMPI_Initialized(&has_begun);
  PMPI_Finalized(&has_ended);
  return has_begun && !has_ended;
}

/* How many times the count applies to a collective's buffer on this rank. `root` is -1 if the
 * buffer matters on all ranks. */
MINIMPI_INLINE int minimpi_repeats(MPI_Comm comm, int root, int is_per_rank) {
  int is_inter = 1, rank = 0, size = 0;
  if (comm && comm != MPI_COMM_NULL && minimpi_is_running()) {
    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
  }
  return is_inter || (root != -1 && root != rank) ? 0 : is_per_rank ? size : 1;
}

#define MINIMPI_REFUSE(use, code, format, ...)                                                  \
  (fprintf(stderr, "%s:%d: error: in %s, %s " format "\n", use.file, use.line, use.call, \
           use.parameter, __VA_ARGS__),                                                         \
   PMPI_Abort(MPI_COMM_WORLD, code))

/* `count` is -1 if it is not known. */
MINIMPI_INLINE void minimpi_check_buffer(struct minimpi_buffer_use use, MPI_Count count,
                                         MPI_Datatype datatype) {
  MPI_Datatype base;
  struct minimpi_datatype_facts facts;
  MPI_Count lower, extent, first, length, needed;
  if (count == 0 || count < -1 || (!use.element && use.bytes == (size_t)-1) || !datatype ||
      datatype == MPI_DATATYPE_NULL || !minimpi_is_running()) {
    return;
  }
  base = minimpi_base_of(datatype);
  facts = minimpi_facts_of(base);
  /* Whole elements of any type may go as their chars. */
  if (use.element && facts.element && use.element != facts.element &&
      !MINIMPI_MAY_BE_ENUM(use.element, base) && !(datatype == MPI_CHAR && count % (use.element & 0xff) == 0)) {
#define MINIMPI_NAME_IF(type, sort) use.element == MINIMPI_ELEMENT(type, sort) ? #type:
    MINIMPI_REFUSE(use, MPI_ERR_TYPE, "points to %s, but the datatype is %s%s",
                   MINIMPI_ELEMENT_TYPES(MINIMPI_NAME_IF) "", base == datatype ? "" : "made of ",
                   facts.name);
  }
  if (use.bytes != (size_t)-1 && count > 0) {
    PMPI_Type_get_extent_c(datatype, &lower, &extent);
    PMPI_Type_get_true_extent_c(datatype, &first, &length);
    /* Of other types, only the start of each item has to be in the buffer. */
    needed = (count - 1) * extent + (base != MPI_DATATYPE_NULL ? first + length : 1);
    if (length > 0 && needed > (MPI_Count)use.bytes) {
      MINIMPI_REFUSE(use, MPI_ERR_BUFFER,
                     "has %lu bytes, but the count and the datatype need %lld or more",
                     (unsigned long)use.bytes, (long long)needed);
    }
  }
}

#include "minimpi/checked_calls.h"

#undef MINIMPI_INLINE

#endif
