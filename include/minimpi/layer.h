/* Declares a shared library to be a layer: code that passes its caller's MPI calls on, such as a
 * language binding or a profiler. minimpi's reports then name the line that called the layer.
 *
 * Include this in one of the library's source files. Compile all of them with
 * -fno-omit-frame-pointer, and link with -Wl,-z,nodelete. Over another MPI this does nothing. */
#ifndef MINIMPI_LAYER_H
#define MINIMPI_LAYER_H

#ifdef __cplusplus
extern "C" {
#endif

/* `code` is any function of the layer. */
__attribute__((weak, visibility("default"))) void minimpi_add_layer(void (*code)(void));

/* The calls that this thread makes between a change of +1 and one of -1 are the layer's own. Traces
 * and profiles leave them out. */
__attribute__((weak, visibility("default"))) void minimpi_count_own_calls(int change);

/* The layer passes one item of the datatype `made` where its caller gave `count` of `given`.
 * Reports then show what the caller gave. Both datatypes are as MPI_Type_toint gives them. */
__attribute__((weak, visibility("default"))) void minimpi_substitute(int made, long long count,
                                                                     int given);

/* Writes "FILE:LINE" for an address to which a call returns, or as much as is known of it. */
__attribute__((weak, visibility("default"))) void minimpi_describe_site(void* return_address,
                                                                        char* text, int room);

/* In a call stack, the launcher takes a file with this section for a part of MPI. */
#define MINIMPI_MARK_SECTION ".minimpi.part_of_mpi"
#define MINIMPI_MARK_FILE \
  __attribute__((used, section(MINIMPI_MARK_SECTION))) static const char minimpi_mark = 1

#ifndef MINIMPI_NO_LAYER
MINIMPI_MARK_FILE;

__attribute__((constructor)) static void minimpi_declare_layer(void) {
  void (*volatile add)(void (*)(void)) = minimpi_add_layer;
  if (add) {
    add(minimpi_declare_layer);
  }
}
#endif

#ifdef __cplusplus
}
#endif

#endif
