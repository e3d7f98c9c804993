// C functions that stand in for the program's Fortran procedures, and call them.
#pragma once

#include <array>

#include "library/handles.hpp"

namespace minimpi::fortran {

/// Any external procedure.
using Procedure = void (*)();

/// Fortran takes every argument by address.
template <class... Arguments>
void call(Procedure procedure, Arguments*... arguments) {
  reinterpret_cast<void (*)(Arguments*...)>(procedure)(arguments...);
}

/// What a stand-in gets as its extra state: the procedures, in the order of the call that
/// registered them, and the program's own state.
struct Closure {
  std::array<Procedure, 3> procedures;
  MPI_Aint extra_state;
};

/// For as long as the process runs; equal ones are shared.
void* lasting_closure(const Closure& closure);
/// For a generalized request, whose free_request() deletes it. What a callback changes in the state
/// also goes to the program's `variable`.
void* new_closure(const Closure& closure, MPI_Aint* variable);

int query_request(void* closure, MPI_Status* status);
int free_request(void* closure);
int cancel_request(void* closure, int is_complete);

int extent_in_file(MPI_Datatype type, MPI_Aint* extent, void* closure);

template <class Number, int place>
int convert_data(void* data, MPI_Datatype type, Number count, void* file_data, MPI_Offset position,
                 void* closure) {
  Closure own = *static_cast<Closure*>(closure);
  int handle = to_fortran(type);
  int code = MPI_SUCCESS;
  call(own.procedures[place], data, &handle, &count, file_data, &position, &own.extra_state, &code);
  return code;
}

bool is_null_conversion(Procedure procedure);

template <class Number, int place>
auto conversion(Procedure procedure) {
  return is_null_conversion(procedure) ? nullptr : convert_data<Number, place>;
}

/// For operations and error handlers; see trampolines.hpp.
template <class CFunction>
CFunction* trampoline(Procedure procedure);

}  // namespace minimpi::fortran
