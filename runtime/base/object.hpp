// Objects that a program names by handle, and the one table that maps handles to them.
//
// A handle is an index into the table with a generation above it, in 31 bits. So it fits a Fortran
// integer, and a freed handle is an error instead of a crash. The ABI's predefined handles are all
// below 4096, and are their own index.
#pragma once

#include <mpi.h>

#include <array>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/site.hpp"

namespace minimpi {

enum class Kind : std::uint8_t {
  none,
  comm,
  datatype,
  errhandler,
  file,
  group,
  info,
  keyval,
  message,
  op,
  request,
  session,
  window,
};

/// Lives while the program holds its handle, or the library a Ref. So an object that the program
/// frees stays valid for the operations that still use it.
///
/// A subclass declares `static constexpr Kind kind`.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// 0 while the program has no handle to this object.
  [[nodiscard]] int handle() const { return handle_; }
  [[nodiscard]] bool is_predefined() const;
  /// How many times the program has to free the handle.
  [[nodiscard]] std::int64_t times_published() const { return times_published_; }

 private:
  friend class HandleTable;

  friend void intrusive_ptr_add_ref(const Object* object) { ++object->references_; }
  friend void intrusive_ptr_release(const Object* object) {
    if (--object->references_ == 0) {
      object->destroy();
    }
  }
  [[gnu::noinline]] void destroy() const { delete this; }

  mutable std::int64_t references_ = 0;
  std::int64_t times_published_ = 0;
  int handle_ = 0;
};

/// Communicators, datatypes and windows: the program can name them, and reports use the name.
class NamedObject : public Object {
 public:
  /// What the program itself passed, where a layer has passed one item of this datatype instead.
  struct Original {
    std::intptr_t datatype;
    std::int64_t count;
  };

  std::string name;
  /// For a communicator or a window, which reports describe by that if it has no name.
  Site made_at = Site::unknown;
  std::optional<Original> stands_for;
};

template <class Type>
using Ref = boost::intrusive_ptr<Type>;

/// Inlined, so that arguments stay in registers: reading them back in wider pieces would wait for
/// every earlier store, even one to another core's cache line.
template <class Type, class... Arguments>
[[gnu::always_inline]] inline Ref<Type> make(Arguments&&... arguments) {
  return Ref<Type>(new Type(std::forward<Arguments>(arguments)...));
}

/// Any of the ABI's handle types, as an integer.
template <class Handle>
std::uintptr_t handle_number(Handle handle) {
  return (std::uintptr_t)handle;  // NOLINT(*-casting, *-cstyle-cast): keyvals are integers
}

class HandleTable {
 public:
  static constexpr int first_dynamic = 4096;
  static constexpr int index_bits = 22;
  static constexpr int capacity = 1 << index_bits;

  [[nodiscard]] Object* find(std::uintptr_t handle, Kind kind) const {
    const Entry& entry = entries_[handle % capacity];
    return entry.handle == handle && entry.kind == kind ? entry.object : nullptr;
  }

  /// Gives the program a handle to `object`: the one that it has, if it has one.
  int publish(Object& object, Kind kind);
  /// Undoes one publish().
  void retire(Object& object);
  void predefine(Object& object, Kind kind, std::uintptr_t handle);

  /// Calls `visit(object, kind)` for every handle that the program made and still holds.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (int index = first_dynamic; index < first_dynamic + used_; ++index) {
      if (entries_[index].kind != Kind::none) {
        visit(*entries_[index].object, entries_[index].kind);
      }
    }
  }

 private:
  struct Entry {
    union {
      Object* object;
      int next_free;
    };
    std::uint32_t handle;
    Kind kind;
  };

  int add_entry();

  // All zero at start, so only the pages in use take memory.
  int used_;
  int first_free_;
  std::array<Entry, capacity> entries_;
};

[[gnu::visibility("hidden")]] extern HandleTable handles;

inline bool Object::is_predefined() const {
  return handle_ != 0 && handle_ < HandleTable::first_dynamic;
}

inline int HandleTable::publish(Object& object, Kind kind) {
  if (object.handle_ != 0) {
    object.times_published_ += object.is_predefined() ? 0 : 1;
    return object.handle_;
  }
  const int index =
      first_free_ != 0 ? std::exchange(first_free_, entries_[first_free_].next_free) : add_entry();
  Entry& entry = entries_[index];
  entry.object = &object;
  entry.kind = kind;
  object.handle_ = static_cast<int>(entry.handle);
  object.times_published_ = 1;
  ++object.references_;
  return object.handle_;
}

inline void HandleTable::retire(Object& object) {
  if (object.is_predefined() || --object.times_published_ > 0) {
    return;
  }
  const int index = static_cast<int>(static_cast<unsigned>(object.handle_) % capacity);
  Entry& entry = entries_[index];
  entry.kind = Kind::none;
  entry.handle = (entry.handle + capacity) & std::numeric_limits<int>::max();
  entry.next_free = std::exchange(first_free_, index);
  object.handle_ = 0;
  intrusive_ptr_release(&object);
}

/// "communicator", "datatype", ...
const char* noun_of(Kind kind);
int error_class_of(Kind kind);
std::uintptr_t null_handle_of(Kind kind);
/// The standard's name for that null handle.
const char* null_name_of(Kind kind);
[[noreturn]] void fail_bad_handle(std::uintptr_t handle, Kind kind);

/// The object behind a handle, or null.
template <class Type, class Handle>
Type* find(Handle handle) {
  return static_cast<Type*>(handles.find(handle_number(handle), Type::kind));
}

/// The object behind a handle, which must be valid.
template <class Type, class Handle>
Type& lookup(Handle handle) {
  Type* object = find<Type>(handle);
  if (object == nullptr) [[unlikely]] {
    fail_bad_handle(handle_number(handle), Type::kind);
  }
  return *object;
}

/// Null for the null handle; any other handle must be valid.
template <class Type, class Handle>
Type* lookup_or_null(Handle handle) {
  return handle_number(handle) == null_handle_of(Type::kind) ? nullptr : &lookup<Type>(handle);
}

template <class Handle>
Handle as_handle(std::uintptr_t number) {
  return (Handle)number;  // NOLINT(*-casting, *-cstyle-cast): keyvals are integers
}

/// A handle for the program to free later; the null handle for no object.
template <class Handle, class Type>
[[gnu::always_inline]] inline Handle publish(Type* object) {
  return as_handle<Handle>(object != nullptr ? handles.publish(*object, Type::kind)
                                             : null_handle_of(Type::kind));
}

/// What every MPI_..._free does last.
template <class Type, class Handle>
void free_handle(Handle& handle) {
  handles.retire(lookup<Type>(handle));
  handle = as_handle<Handle>(null_handle_of(Type::kind));
}

/// The same, for the kinds whose predefined objects the program may not free.
template <class Type, class Handle>
void free_own_handle(Handle& handle) {
  if (lookup<Type>(handle).is_predefined()) {
    fail(error_class_of(Type::kind), "a predefined ", noun_of(Type::kind), " cannot be freed");
  }
  free_handle<Type>(handle);
}

/// A handle to pass to a callback, valid even if the program has freed its own.
template <class Handle>
class LentHandle {
 public:
  template <class Type>
  explicit LentHandle(Type& object) : value(publish<Handle>(&object)), object_(object) {}
  LentHandle(const LentHandle&) = delete;
  LentHandle& operator=(const LentHandle&) = delete;
  ~LentHandle() { handles.retire(object_); }

  Handle value;

 private:
  Object& object_;
};

}  // namespace minimpi
