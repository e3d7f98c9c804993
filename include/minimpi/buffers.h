/* How a language binding, or a macro of `mpicc --check`, tells minimpi what the compiler knows of
 * the buffers of this thread's next call. Another MPI lacks these functions, which are then null. */
#ifndef MINIMPI_BUFFERS_H
#define MINIMPI_BUFFERS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The sort of an element: 'i', 'u', 'e' (enum), 'c' (char), 'f', 'l' (logical) or 'z' (complex, with
 * the size of one part). An element of 0 may hold anything. */
#define MINIMPI_ELEMENT(sort, size) ((sort) << 8 | (int)(size))

#define MINIMPI_FROM_C 0
#define MINIMPI_FROM_CXX 1
/* An array that is checked only under --check, as a program may name a part and mean the whole. */
#define MINIMPI_FROM_FORTRAN 2
/* The binding's copy of a strided section. The call fails if it is too short. */
#define MINIMPI_FORTRAN_COPY 3

/* `bytes` is (size_t)-1 where it is not known. */
__attribute__((__weak__, __visibility__("default"))) void minimpi_declare_buffer(
    const void* address, int element, size_t bytes, int source);

/* The call is to do nothing, and fail in this way. */
__attribute__((__weak__, __visibility__("default"))) void minimpi_refuse_call(int error_class,
                                                                              const char* reason);

#ifdef __cplusplus
}
#endif

#endif
