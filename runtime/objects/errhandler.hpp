// Error handlers, and the objects that have one.
#pragma once

#include <string>

#include "base/object.hpp"

namespace minimpi {

class Errhandler : public Object {
 public:
  static constexpr Kind kind = Kind::errhandler;
  /// The four kinds of callback differ only in the type of handle that they point to.
  using Function = void(void* handle, int* code, ...);

  Errhandler() = default;
  Errhandler(Kind for_kind, Function* function) : for_kind_(for_kind), function_(function) {}

  /// Fails if it was made for another kind of object.
  Errhandler& checked_for(Kind owner);

  /// Ends the job, calls the program's function, or does nothing. Returns the code for the call to
  /// return, which the program's function may have changed.
  int invoke(std::uintptr_t owner, int code, const Sentence& detail) const;

 private:
  Kind for_kind_ = Kind::none;
  Function* function_ = nullptr;
};

/// A communicator, window, file or session: the errors of calls on it go to its handler.
class Scope : public NamedObject {
 public:
  explicit Scope(Kind scope_kind) : scope_kind_(scope_kind) {}

  [[nodiscard]] Kind scope_kind() const { return scope_kind_; }
  int raise(int code, const Sentence& detail);

  Ref<Errhandler> errhandler{&lookup<Errhandler>(MPI_ERRORS_ARE_FATAL)};
  /// Whether the program chose the handler.
  bool is_errhandler_set = false;
  /// What MPI_Bsend may use, on a communicator or session. It belongs to message/.
  Ref<Object> send_buffer;

 private:
  Kind scope_kind_;
};

/// An error for the handler of an object that is not among the call's arguments.
class ScopedError : public Error {
 public:
  ScopedError(int code, const Sentence& message, Ref<Scope> its_scope)
      : Error(code, message), scope(std::move(its_scope)) {}

  Ref<Scope> scope;
};

void define_errhandlers();

/// What the launcher or the parent chose for the first communicators, and for errors outside MPI.
MPI_Errhandler initial_errhandler();
std::string_view initial_errhandler_name();

/// Stands for MPI_FILE_NULL, whose handler new files inherit.
Scope& default_file_scope();

/// Ends the job as MPI_ERRORS_ARE_FATAL does.
[[noreturn]] void end_with_error(int code, const Sentence& detail);

template <Kind ForKind, class Function>
Ref<Errhandler> create_errhandler(Function* function) {
  return make<Errhandler>(
      ForKind, reinterpret_cast<Errhandler::Function*>(not_null(function, "the function")));
}

void set_errhandler(Scope& scope, Errhandler& errhandler);
Ref<Errhandler> get_errhandler(Scope& scope);
void call_errhandler(Scope& scope, int code);

}  // namespace minimpi
