#include "library/callbacks.hpp"

#include <bit>
#include <map>
#include <memory>
#include <mutex>

#include "library/arguments.hpp"
#include "library/trampolines.hpp"

#pragma GCC visibility push(default)
extern "C" {
// Only their addresses are used.
void mpi_conversion_fn_null_() {}
void mpi_conversion_fn_null_c_() {}
}
#pragma GCC visibility pop

namespace minimpi::fortran {
namespace {

std::mutex registration_mutex;

template <class Number>
Adapter adapter_for(void (* /*operation*/)(void*, void*, Number*, MPI_Datatype*)) {
  return [](Procedure procedure, void* in, void* in_out, void* count, void* type) {
    int handle = to_fortran(*static_cast<MPI_Datatype*>(type));
    call(procedure, in, in_out, count, &handle);
  };
}

template <class CHandle>
Adapter adapter_for(void (* /*error_handler*/)(CHandle*, int*, ...)) {
  return [](Procedure procedure, void* object, void* code, void*, void*) {
    int handle = to_fortran(*static_cast<CHandle*>(object));
    call(procedure, &handle, code);
  };
}

struct RequestClosure : Closure {
  MPI_Aint* variable;

  template <class... Arguments>
  int run(std::size_t place, Arguments*... arguments) {
    const MPI_Aint before = extra_state;
    int code = MPI_SUCCESS;
    call(procedures[place], &extra_state, arguments..., &code);
    if (extra_state != before) {  // Otherwise it may have been an expression, which is gone.
      *variable = extra_state;
    }
    return code;
  }
};

}  // namespace

void* lasting_closure(const Closure& closure) {
  // Never destroyed, as the program may use MPI while it exits.
  static auto& closures = *new std::map<std::array<std::uintptr_t, 4>, Closure>;
  const std::scoped_lock lock(registration_mutex);
  const auto key = std::bit_cast<std::array<std::uintptr_t, 4>>(closure);
  return &closures.try_emplace(key, closure).first->second;
}

void* new_closure(const Closure& closure, MPI_Aint* variable) {
  return new RequestClosure{closure, variable};
}

int query_request(void* closure, MPI_Status* status) {
  return static_cast<RequestClosure*>(closure)->run(0, status);
}

int free_request(void* closure) {
  return std::unique_ptr<RequestClosure>(static_cast<RequestClosure*>(closure))->run(1);
}

int cancel_request(void* closure, int is_complete) {
  int logical = is_complete != 0 ? 1 : 0;
  return static_cast<RequestClosure*>(closure)->run(2, &logical);
}

int extent_in_file(MPI_Datatype type, MPI_Aint* extent, void* closure) {
  Closure own = *static_cast<Closure*>(closure);
  int handle = to_fortran(type);
  int code = MPI_SUCCESS;
  call(own.procedures[2], &handle, extent, &own.extra_state, &code);
  return code;
}

bool is_null_conversion(Procedure procedure) {
  return procedure == mpi_conversion_fn_null_ || procedure == mpi_conversion_fn_null_c_;
}

template <class CFunction>
CFunction* trampoline(Procedure procedure) {
  const AnyFunction found =
      Trampolines::leading_to(procedure, adapter_for(static_cast<CFunction*>(nullptr)));
  if (found == nullptr) {
    throw Refusal{MPI_ERR_OTHER,
                  "the limit of " + std::to_string(Trampolines::count) +
                      " different procedures as operations and error handlers is reached"};
  }
  return reinterpret_cast<CFunction*>(found);
}

template MPI_User_function* trampoline(Procedure);
template MPI_User_function_c* trampoline(Procedure);
template MPI_Comm_errhandler_function* trampoline(Procedure);
template MPI_File_errhandler_function* trampoline(Procedure);
template MPI_Session_errhandler_function* trampoline(Procedure);
template MPI_Win_errhandler_function* trampoline(Procedure);

}  // namespace minimpi::fortran
