// An attribute is an integer in Fortran and a pointer in C. As the standard lays down, C sees a
// pointer to the integer that Fortran set, and Fortran sees the address that C set.
#pragma once

#include "library/callbacks.hpp"

namespace minimpi::fortran {

/// A cell that holds `value` until the attribute is deleted.
void* new_attribute(MPI_Aint value);
void release_attribute(void* attribute);
MPI_Aint attribute_value(void* attribute, int keyval);

/// If there is no such attribute, the variable stays as it is.
template <class Integer>
class AttributeResult : Converter {
 public:
  AttributeResult(Integer* variable, int keyval) : variable_(variable), keyval_(keyval) {}
  ~AttributeResult() {
    if (attribute_ != this) {
      *variable_ = static_cast<Integer>(attribute_value(attribute_, keyval_));
    }
  }

  operator void*() { return static_cast<void*>(&attribute_); }

 private:
  Integer* variable_;
  int keyval_;
  void* attribute_ = this;
};

template <class CHandle, class Integer>
int copy_attribute(CHandle object, int keyval, void* closure, void* attribute, void* copy,
                   int* is_copied) {
  const auto& own = *static_cast<const Closure*>(closure);
  int handle = to_fortran(object);
  auto extra_state = static_cast<Integer>(own.extra_state);
  auto value = static_cast<Integer>(attribute_value(attribute, keyval));
  Integer new_value = 0;
  int code = MPI_SUCCESS;
  *is_copied = 0;
  call(own.procedures[0], &handle, &keyval, &extra_state, &value, &new_value, is_copied, &code);
  if (code == MPI_SUCCESS && *is_copied != 0) {
    *static_cast<void**>(copy) = new_attribute(new_value);
  }
  return code;
}

template <class CHandle, class Integer>
int delete_attribute(CHandle object, int keyval, void* attribute, void* closure) {
  const auto& own = *static_cast<const Closure*>(closure);
  int handle = to_fortran(object);
  auto extra_state = static_cast<Integer>(own.extra_state);
  auto value = static_cast<Integer>(attribute_value(attribute, keyval));
  int code = MPI_SUCCESS;
  call(own.procedures[1], &handle, &keyval, &value, &extra_state, &code);
  if (code == MPI_SUCCESS) {
    release_attribute(attribute);
  }
  return code;
}

}  // namespace minimpi::fortran
