// Handles between Fortran's integers and C's pointers. This library uses only the public ABI, so
// it works over any MPI that offers it. runtime/stand_ins also compiles it for other ABIs, where a
// handle may be an enumeration.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "library/converter.hpp"

namespace minimpi::fortran {

using minimpi::Flow;  // For the entry points, which are in no namespace.

template <class CHandle>
struct Conversions;

#define MINIMPI_CONVERSIONS(CHandle, name)                      \
  template <>                                                   \
  struct Conversions<CHandle> {                                 \
    static constexpr auto from_integer = PMPI_##name##_fromint; \
    static constexpr auto to_integer = PMPI_##name##_toint;     \
  }

MINIMPI_CONVERSIONS(MPI_Comm, Comm);
MINIMPI_CONVERSIONS(MPI_Datatype, Type);
MINIMPI_CONVERSIONS(MPI_Errhandler, Errhandler);
MINIMPI_CONVERSIONS(MPI_File, File);
MINIMPI_CONVERSIONS(MPI_Group, Group);
MINIMPI_CONVERSIONS(MPI_Info, Info);
MINIMPI_CONVERSIONS(MPI_Message, Message);
MINIMPI_CONVERSIONS(MPI_Op, Op);
MINIMPI_CONVERSIONS(MPI_Request, Request);
MINIMPI_CONVERSIONS(MPI_Session, Session);
MINIMPI_CONVERSIONS(MPI_Win, Win);

#undef MINIMPI_CONVERSIONS

/// The standard ABI gives a predefined handle the same small number in both languages.
constexpr bool is_predefined([[maybe_unused]] std::uintptr_t number) {
#ifdef MPI_ABI_VERSION
  return number < 4096;
#else
  return false;
#endif
}

template <class CHandle>
CHandle to_c(int value) {
  const auto number = static_cast<std::uintptr_t>(value);
  return is_predefined(number) ? (CHandle)number : Conversions<CHandle>::from_integer(value);
}

template <class CHandle>
int to_fortran(CHandle handle) {
  const auto number = (std::uintptr_t)handle;
  return is_predefined(number) ? static_cast<int>(number)
                               : Conversions<CHandle>::to_integer(handle);
}

/// No new handle is 0, so a result that still holds it was not set.
template <Flow flow, class CHandle>
void write_back(CHandle handle, int& variable) {
  if (flow == Flow::both || handle != CHandle{}) {
    variable = to_fortran(handle);
  }
}

template <class CHandle, Flow flow>
class Handle : Converter {
 public:
  explicit Handle(int* variable)
      : variable_(variable), handle_(flow == Flow::out ? CHandle{} : to_c<CHandle>(*variable)) {}
  ~Handle() { write_back<flow>(handle_, *variable_); }

  operator CHandle*() { return &handle_; }

 private:
  int* variable_;
  CHandle handle_;
};

template <class CHandle, Flow flow>
class Handles : Converter {
 public:
  [[gnu::noinline]] Handles(int* variables, MPI_Count count)
      : variables_(variables), handles_(std::max<MPI_Count>(count, 0)) {
    if (flow != Flow::out) {
      std::transform(variables, variables + handles_.size(), handles_.begin(), to_c<CHandle>);
    }
  }

  [[gnu::noinline]] ~Handles() {
    for (std::size_t index = 0; flow != Flow::in && index < handles_.size(); ++index) {
      write_back<flow>(handles_[index], variables_[index]);
    }
  }

  operator CHandle*() { return handles_.empty() ? &none_ : handles_.data(); }

 private:
  int* variables_;
  std::vector<CHandle> handles_;
  CHandle none_{};
};

}  // namespace minimpi::fortran
