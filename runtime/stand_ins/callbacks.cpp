#include "stand_ins/callbacks.hpp"

#include <array>
#include <bit>
#include <mutex>
#include <set>
#include <utility>

namespace minimpi::stand_in {
namespace {

constexpr std::size_t trampoline_count = 256;

struct Target {
  AnyFunction function;
  Adapter adapter;
};

std::mutex registration_mutex;
std::array<Target, trampoline_count> targets;

template <std::size_t place>
void jump(void* first, void* second, void* third, void* fourth) {
  targets[place].adapter(targets[place].function, first, second, third, fourth);
}

template <std::size_t... places>
AnyFunction trampoline_at(std::size_t place, std::index_sequence<places...> /*all*/) {
  static constexpr std::array all{jump<places>...};
  return reinterpret_cast<AnyFunction>(all[place]);
}

}  // namespace

AnyFunction trampoline(AnyFunction function, Adapter adapter) {
  if (function == nullptr) {
    return nullptr;
  }
  const std::scoped_lock lock(registration_mutex);
  for (std::size_t place = 0; place < trampoline_count; ++place) {
    Target& target = targets[place];
    if (target.function == nullptr) {
      target = {function, adapter};
    }
    if (target.function == function && target.adapter == adapter) {
      return trampoline_at(place, std::make_index_sequence<trampoline_count>());
    }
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
