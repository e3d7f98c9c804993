// Attributes that a program caches on communicators, datatypes and windows.
#pragma once

#include <optional>
#include <tuple>

#include "base/object.hpp"
#include "datatype/datatype.hpp"

namespace minimpi {

class Keyval : public Object {
 public:
  static constexpr Kind kind = Kind::keyval;
  /// The callbacks for each kind of object differ only in the type of its handle.
  using Copy = int(void* object, int keyval, void* state, void* value, void* copied, int* flag);
  using Delete = int(void* object, int keyval, void* value, void* state);

  Keyval(Kind its_kind, Copy* copy, Delete* erase, void* its_state)
      : for_kind(its_kind), on_copy(copy), on_delete(erase), state(its_state) {}

  Kind for_kind;
  Copy* on_copy;
  Delete* on_delete;
  void* state;
  /// Attributes keep a freed key's number alive, for their callbacks.
  bool is_freed = false;
};

/// The attributes of one object, seen without its type.
class Attributes {
 public:
  template <class Type>
  explicit Attributes(Type& object) : object_(&object), kind_(Type::kind) {}

  void set(int keyval, void* value) const;
  [[nodiscard]] std::optional<void*> get(int keyval) const;
  void erase(int keyval) const;
  /// Sets an attribute that the program can only read.
  void predefine(int keyval, void* value) const;

  /// Runs the copy callbacks, for a duplicate.
  void copy_to(const Attributes& duplicate) const;
  /// Runs the delete callbacks, latest first, before the object is freed.
  void clear() const;

 private:
  [[nodiscard]] Keyval& own_keyval(int keyval) const;

  Object* object_;
  Kind kind_;
};

template <Kind ForKind, class Copy, class Delete>
Ref<Keyval> create_keyval(Copy* copy, Delete* erase, void* state) {
  return make<Keyval>(ForKind, reinterpret_cast<Keyval::Copy*>(copy),
                      reinterpret_cast<Keyval::Delete*>(erase), state);
}

void free_keyval_of(Kind kind, int& keyval);

template <Kind ForKind>
void free_keyval(int& keyval) {
  free_keyval_of(ForKind, keyval);
}

template <class Type>
void set_attribute(Type& object, int keyval, void* value) {
  Attributes(object).set(keyval, value);
}

template <class Type>
std::tuple<std::optional<void*>, bool> get_attribute(Type& object, int keyval) {
  const std::optional<void*> value = Attributes(object).get(keyval);
  return {value, value.has_value()};
}

template <class Type>
void delete_attribute(Type& object, int keyval) {
  Attributes(object).erase(keyval);
}

Ref<Datatype> type_dup(Datatype& type);
void type_free(MPI_Datatype& handle);

}  // namespace minimpi
