#include "library/callbacks.hpp"

#include <bit>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "library/arguments.hpp"

#pragma GCC visibility push(default)
extern "C" {
// Only their addresses are used.
void mpi_conversion_fn_null_() {}
void mpi_conversion_fn_null_c_() {}
}
#pragma GCC visibility pop

namespace minimpi::fortran {
namespace {

constexpr std::size_t trampoline_count = 128;

std::mutex registration_mutex;

template <class CFunction>
std::array<Procedure, trampoline_count> procedures_behind;

template <class Number>
[[gnu::noinline]] void reduce_with(Procedure procedure, void* in, void* in_out, Number* count,
                                   MPI_Datatype type) {
  int handle = to_fortran(type);
  call(procedure, in, in_out, count, &handle);
}

template <class CHandle>
[[gnu::noinline]] void handle_error_with(Procedure procedure, CHandle object, int* code) {
  int handle = to_fortran(object);
  call(procedure, &handle, code);
}

template <class CFunction>
struct Trampoline;

template <class Number>
struct Trampoline<void(void*, void*, Number*, MPI_Datatype*)> {
  template <std::size_t place>
  static void run(void* in, void* in_out, Number* count, MPI_Datatype* type) {
    const auto& procedures = procedures_behind<void(void*, void*, Number*, MPI_Datatype*)>;
    reduce_with(procedures[place], in, in_out, count, *type);
  }
};

template <class CHandle>
struct Trampoline<void(CHandle*, int*, ...)> {
  template <std::size_t place>
  static void run(CHandle* object, int* code, ...) {
    handle_error_with(procedures_behind<void(CHandle*, int*, ...)>[place], *object, code);
  }
};

/// Unlike a table of the trampolines, this needs no relocations when the library is loaded.
template <class CFunction, std::size_t... places>
CFunction* trampoline_at(std::size_t wanted, std::index_sequence<places...> /*all*/) {
  CFunction* found = nullptr;
  ((found = wanted == places ? Trampoline<CFunction>::template run<places> : found), ...);
  return found;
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
  const std::scoped_lock lock(registration_mutex);
  auto& procedures = procedures_behind<CFunction>;
  const auto place = std::ranges::find_if(
      procedures, [&](Procedure other) { return other == procedure || other == nullptr; });
  if (place == procedures.end()) {
    throw Refusal{MPI_ERR_OTHER, "the limit of " + std::to_string(trampoline_count) +
                                     " different Fortran procedures for this call is reached"};
  }
  if (*place == nullptr) {
    *place = procedure;
  }
  return trampoline_at<CFunction>(place - procedures.begin(),
                                  std::make_index_sequence<trampoline_count>());
}

template MPI_User_function* trampoline(Procedure);
template MPI_User_function_c* trampoline(Procedure);
template MPI_Comm_errhandler_function* trampoline(Procedure);
template MPI_File_errhandler_function* trampoline(Procedure);
template MPI_Session_errhandler_function* trampoline(Procedure);
template MPI_Win_errhandler_function* trampoline(Procedure);

}  // namespace minimpi::fortran
