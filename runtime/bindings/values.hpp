// How values cross the C edge: the generated entry points call these.
#pragma once

#include <climits>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>

#include "base/counts.hpp"
#include "base/object.hpp"
#include "finding/callers.hpp"

namespace minimpi {

template <class Handle>
int to_integer(Handle handle) {
  return static_cast<int>(handle_number(handle));
}

/// The standard's answer for a number that does not fit the classic form is MPI_UNDEFINED.
template <class Slot, class Value>
  requires std::is_scalar_v<Value> && (!std::is_convertible_v<Value, const Object*>)
void store(Slot* slot, Value value) {
  if constexpr (std::is_void_v<Slot>) {
    *static_cast<void**>(slot) = value;
  } else if constexpr (std::is_same_v<Slot, int> && sizeof(Value) > sizeof(int)) {
    *slot = std::in_range<int>(value) ? static_cast<int>(value) : MPI_UNDEFINED;
  } else {
    *slot = value;
  }
}

template <class Handle, class Type>
  requires std::is_convertible_v<Type*, const Object*>
void store(Handle* slot, Type* object) {
  *slot = publish<Handle>(object);
  if constexpr (Type::kind == Kind::comm || Type::kind == Kind::window) {
    if (object != nullptr && object->made_at == Site::unknown) {
      note_callers(Call::current());
      object->made_at = Call::current().site();
    }
  }
}

template <class Handle, class Type>
void store(Handle* slot, const Ref<Type>& object) {
  store(slot, object.get());
}

template <class Slot, class Value>
void store(Slot* slot, const std::optional<Value>& value) {
  if (value) {
    store(slot, *value);
  }
}

inline void store(char* slot, const std::string& value, std::size_t room) {
  slot[value.copy(slot, room - 1)] = '\0';
}

/// Lets an operation change a position as a Count&, whichever width the program's variable has.
template <class Number>
class Changed {
 public:
  explicit Changed(Number* slot) : slot_(slot), value_(*slot) {}
  Changed(const Changed&) = delete;
  Changed& operator=(const Changed&) = delete;
  ~Changed() { store(slot_, value_); }

  operator Count&() { return value_; }  // NOLINT(*-explicit-*): stands in for the variable

 private:
  Number* slot_;
  Count value_;
};

template <class Number>
Changed<Number> changed(Number* slot, const char* name) {
  return Changed<Number>(not_null(slot, name));
}

}  // namespace minimpi
