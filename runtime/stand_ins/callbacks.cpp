#include "stand_ins/callbacks.hpp"

#include <array>
#include <bit>
#include <mutex>
#include <set>

namespace minimpi::stand_in {
namespace {

std::mutex registration_mutex;

}  // namespace

AnyFunction trampoline(AnyFunction function, Adapter adapter) {
  if (function == nullptr) {
    return nullptr;
  }
  if (const AnyFunction found = Trampolines::leading_to(function, adapter)) {
    return found;
  }
  refuse("room for more than 256 different functions as operations and error handlers");
}

void* lasting_closure(const Closure& closure) {
  const auto is_less = [](const Closure& one, const Closure& other) {
    using Words = std::array<std::uintptr_t, 4>;
    return std::bit_cast<Words>(one) < std::bit_cast<Words>(other);
  };
  // Never destroyed, as the program may use MPI while it exits.
  static auto& closures = *new std::set<Closure, decltype(is_less)>;
  const std::scoped_lock lock(registration_mutex);
  return const_cast<Closure*>(&*closures.insert(closure).first);
}

void* new_closure(const Closure& closure) {
  return new Closure(closure);
}

int query_request(void* closure, MPI_Status* status) {
  const auto& own = *static_cast<const Closure*>(closure);
  if (own.functions[0] == nullptr) {
    return MPI_SUCCESS;
  }
  TheirStatus their_status{};
  Status::write(*status, their_status);
  const int code = call(own.functions[0], own.extra_state, &their_status);
  *status = Status::in(their_status);
  status->MPI_SOURCE = Rank::in(their_status.source);
  status->MPI_TAG = Tag::in(their_status.tag);
  status->MPI_ERROR = code_in(their_status.error);
  return code_in(code);
}

int free_request(void* closure) {
  const Closure own = *static_cast<const Closure*>(closure);
  delete static_cast<const Closure*>(closure);
  return own.functions[1] != nullptr ? code_in(call(own.functions[1], own.extra_state))
                                     : MPI_SUCCESS;
}

int cancel_request(void* closure, int is_complete) {
  const auto& own = *static_cast<const Closure*>(closure);
  return own.functions[2] != nullptr ? code_in(call(own.functions[2], own.extra_state, is_complete))
                                     : MPI_SUCCESS;
}

int extent_in_file(MPI_Datatype type, MPI_Aint* extent, void* closure) {
  const auto& own = *static_cast<const Closure*>(closure);
  return code_in(call(own.functions[2], Datatype::out(type), extent, own.extra_state));
}

}  // namespace minimpi::stand_in
