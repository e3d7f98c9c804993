/* gfortran hands the variables of a PRINT or WRITE to its library by address. */
#include "hooks.h"

#define WRAP_SCALAR(name)                    \
  WRAPPER(name) {                            \
    touch((const void*)b, 1, false, CALLER); \
    return REAL(name);                       \
  }

/* The start of gfortran's own descriptor. */
struct array {
  const char* base;
  size_t offset;
  size_t element_bytes;
  int version;
  signed char rank;
  ptrdiff_t span;
  struct {
    ptrdiff_t stride, first, last;
  } dimensions[];
};

/* The part of it that lies in one run. */
static size_t leading_bytes(const struct array* array) {
  ptrdiff_t elements = 1;
  bool is_one_run = array->span == (ptrdiff_t)array->element_bytes;
  for (int index = 0; index < array->rank; ++index) {
    const ptrdiff_t extent = array->dimensions[index].last - array->dimensions[index].first + 1;
    is_one_run = is_one_run && array->dimensions[index].stride == elements;
    elements *= extent <= 0 ? 0 : is_one_run ? extent : 1;
  }
  return elements * array->element_bytes;
}

#define WRAP_ARRAY(name)                                     \
  WRAPPER(name) {                                            \
    const struct array* array = (const struct array*)b;      \
    touch(array->base, leading_bytes(array), false, CALLER); \
    return REAL(name);                                       \
  }

WRAP_SCALAR(_gfortran_transfer_complex_write)
WRAP_SCALAR(_gfortran_transfer_integer_write)
WRAP_SCALAR(_gfortran_transfer_logical_write)
WRAP_SCALAR(_gfortran_transfer_real_write)
WRAP_ARRAY(_gfortran_transfer_array_write)
