/* What `mpicc --check` adds: each call that takes a buffer becomes a macro that also declares what
 * the compiler knows of that buffer, its element type and its size. Include <mpi.h>, not this file. */
#ifndef MINIMPI_CHECK_H
#define MINIMPI_CHECK_H

#pragma GCC system_header

#include <stdio.h>

#include "minimpi/buffers.h"

/* Buffers of void, structs and the like may hold anything, so they are not listed. */
#define MINIMPI_ELEMENT_TYPES(X)  \
  X(char, 'c')                    \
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
    enum { value = MINIMPI_ELEMENT(sort, sizeof(type)) }; \
  };
MINIMPI_ELEMENT_TYPES(MINIMPI_SPECIALIZE)
template <class Type>
minimpi_element_of<Type> minimpi_pointee(const Type*);
minimpi_element_of<void> minimpi_pointee(...);
}
#define MINIMPI_LANGUAGE MINIMPI_FROM_CXX
#define MINIMPI_ELEMENT_AT(buffer) decltype(minimpi_pointee(buffer))::value
#else
#define MINIMPI_LANGUAGE MINIMPI_FROM_C
#define MINIMPI_ASSOCIATE(type, sort)                                         \
  type* : MINIMPI_ELEMENT(sort, sizeof(type)), const type* : MINIMPI_ELEMENT(sort, sizeof(type)), \
      type(*)[] : MINIMPI_ELEMENT(sort, sizeof(type)),
/* To C, most enums are unsigned ints. But only a true one is compatible with every such enum. */
enum minimpi_enum { minimpi_enumerator = 1 << 30 };
#define MINIMPI_LISTED(buffer) _Generic((buffer), MINIMPI_ELEMENT_TYPES(MINIMPI_ASSOCIATE) default : 0)
#define MINIMPI_ELEMENT_AT(buffer)                                                           \
  __extension__(MINIMPI_LISTED(buffer) != MINIMPI_ELEMENT('u', sizeof(int))                  \
                    ? MINIMPI_LISTED(buffer)                                                 \
                    : MINIMPI_ELEMENT(_Generic((buffer), enum minimpi_enum*: 'u', default: 'e'), \
                                      sizeof(int)))
#endif

static __inline__ __attribute__((__unused__)) void* minimpi_declared(const void* address,
                                                                     int element, size_t bytes) {
  if (minimpi_declare_buffer && (element || bytes != (size_t)-1)) {
    minimpi_declare_buffer(address, element, bytes, MINIMPI_LANGUAGE);
  }
  return (void*)address;
}

/* Only the first of the three is evaluated. */
#define MINIMPI_BUFFER(buffer) \
  minimpi_declared((buffer), MINIMPI_ELEMENT_AT(buffer), __builtin_object_size(buffer, 0))

/* For MPI_Get_address. A char is known to be a single one only if it is spelled `&name`. */
#define MINIMPI_IS_NAME(words) \
  (words[0] == '&' && words[sizeof words - 2] != ']' && words[sizeof words - 2] != ')')
#define MINIMPI_MEMBER(member) \
  minimpi_declared((member), MINIMPI_ELEMENT_AT(member), MINIMPI_IS_NAME(#member) ? 1 : (size_t)-1)

#include "minimpi/checked_calls.h"

#endif
