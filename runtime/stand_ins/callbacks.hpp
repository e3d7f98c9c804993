// Functions that our library calls in the place of the program's callbacks. They convert the
// arguments, and call those.
#pragma once

#include "library/trampolines.hpp"
#include "stand_ins/converters.hpp"

namespace minimpi::stand_in {

template <class Result = int, class... Arguments>
Result call(AnyFunction function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

/// What our library gets as the extra state: the callbacks, in the order of the call that
/// registered them, and the program's own state.
struct Closure {
  AnyFunction functions[3];
  void* extra_state;
};

/// For as long as the process runs; equal ones are shared.
void* lasting_closure(const Closure& closure);
/// For a generalized request, whose free_request() deletes it.
void* new_closure(const Closure& closure);

int query_request(void* closure, MPI_Status* status);
int free_request(void* closure);
int cancel_request(void* closure, int is_complete);

template <class Family>
int copy_attribute(typename Family::Ours object, int keyval, void* closure, void* value, void* copy,
                   int* is_copied) {
  const auto& own = *static_cast<const Closure*>(closure);
  *is_copied = 0;
  return own.functions[0] == nullptr
             ? MPI_SUCCESS
             : code_in(call(own.functions[0], Family::out(object), Keyval::out(keyval),
                            own.extra_state, value, copy, is_copied));
}

template <class Family>
int delete_attribute(typename Family::Ours object, int keyval, void* value, void* closure) {
  const auto& own = *static_cast<const Closure*>(closure);
  return own.functions[1] == nullptr ? MPI_SUCCESS
                                     : code_in(call(own.functions[1], Family::out(object),
                                                    Keyval::out(keyval), value, own.extra_state));
}

int extent_in_file(MPI_Datatype type, MPI_Aint* extent, void* closure);

template <class Number, int place>
int convert_data(void* data, MPI_Datatype type, Number count, void* file_data, MPI_Offset position,
                 void* closure) {
  const auto& own = *static_cast<const Closure*>(closure);
  return code_in(call(own.functions[place], data, Datatype::out(type), count, file_data, position,
                      own.extra_state));
}

template <class Number, int place>
auto conversion(AnyFunction function) {
  return function != nullptr ? convert_data<Number, place> : nullptr;
}

/// Ends the job if none is left.
AnyFunction trampoline(AnyFunction function, Adapter adapter);

template <class OurFunction>
OurFunction* operation(AnyFunction function) {
  const Adapter adapter = [](AnyFunction user, void* in, void* in_out, void* count, void* type) {
    Datatype::Theirs their_type = Datatype::out(*static_cast<MPI_Datatype*>(type));
    call<void>(user, in, in_out, count, &their_type);
  };
  return reinterpret_cast<OurFunction*>(trampoline(function, adapter));
}

template <class Family>
auto error_handler(AnyFunction function) {
  const Adapter adapter = [](AnyFunction user, void* object, void* code, void*, void*) {
    auto their_object = Family::out(*static_cast<typename Family::Ours*>(object));
    int their_code = code_out(*static_cast<int*>(code));
    reinterpret_cast<void (*)(void*, int*, ...)>(user)(&their_object, &their_code, nullptr,
                                                       nullptr);
  };
  using OurFunction = void(typename Family::Ours*, int*, ...);
  return reinterpret_cast<OurFunction*>(trampoline(function, adapter));
}

}  // namespace minimpi::stand_in
