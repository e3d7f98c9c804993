// The shapes of Open MPI's handles and statuses. openmpi.txt has the values.
#pragma once

#include "stand_ins/standard.hpp"

namespace minimpi::stand_in {

/// A predefined handle is the address of an object that the library exports. Ours start like this.
struct ObjectStart {
  int our_handle;
  /// Only for one that the standard lacks.
  const char* unserved_name = nullptr;
};

template <int Bytes>
struct alignas(32) Object {
  ObjectStart start;
  char rest[Bytes - sizeof(ObjectStart)]{};
};

/// Any other handle is ours, doubled and made odd, which no object's address is.
inline const void* tagged(int number) {
  return reinterpret_cast<const void*>((std::uintptr_t{static_cast<unsigned>(number)} << 1) | 1);
}

/// In Fortran, a handle that the program made is ours. Their predefined ones are below this.
constexpr int first_made = 256;

constexpr int made_in(int number) {
  return number >= first_made ? number : 0;
}

constexpr int made_out(int number) {
  return number;
}

template <class OurHandle, class Numbers>
struct Handle {
  using Ours = OurHandle;
  using Theirs = const void*;

  /// Programs pass a null pointer for a handle that the call does not read.
  static Ours in(Theirs handle) {
    const auto address = reinterpret_cast<std::uintptr_t>(handle);
    if ((address & 1) != 0 || address == 0) {
      return reinterpret_cast<Ours>(address >> 1);
    }
    const auto& object = *static_cast<const ObjectStart*>(handle);
    if (object.unserved_name != nullptr) {
      refuse(object.unserved_name);
    }
    return handle_of<Ours>(object.our_handle);
  }

  static Theirs out(Ours handle) { return Numbers::object(number_of(handle)); }
  static int to_integer(Theirs handle) { return Numbers::out(number_of(in(handle))); }
  static Theirs from_integer(int number) { return Numbers::object(Numbers::in(number)); }
};

/// Fortran's array of integers is this too, and is aligned only for those.
struct [[gnu::packed, gnu::aligned(4)]] TheirStatus {
  int source;
  int tag;
  int error;
  int is_cancelled;
  std::uint64_t bytes;

  [[nodiscard]] Received received() const { return {bytes, is_cancelled != 0}; }

  void set(Received received) {
    bytes = received.bytes;
    is_cancelled = static_cast<int>(received.is_cancelled);
  }
};

}  // namespace minimpi::stand_in
