#include "bindings/guard.hpp"

#include <new>

#include "bindings/lifetime.hpp"
#include "message/progress.hpp"
#include "objects/error_codes.hpp"

namespace minimpi {
namespace {

/// The object among the call's arguments whose handler is due, if it is valid.
Scope* scope_among(const Call& call) {
  static constexpr std::array<std::pair<std::string_view, Kind>, 4> scopes{{
      {"win", Kind::window},
      {"file", Kind::file},
      {"comm", Kind::comm},
      {"session", Kind::session},
  }};
  const bool is_about_files =
      call.name().starts_with("MPI_File_") || call.name().starts_with("MPI_Register_datarep");
  for (auto [name, kind, value] : call.arguments()) {
    if (kind.starts_with('&') && value != 0) {
      kind.remove_prefix(1);
      value = *as_handle<const std::intptr_t*>(value);
    }
    for (const auto& [kind_name, object_kind] : scopes) {
      Object* object = kind == kind_name ? handles.find(value, object_kind) : nullptr;
      if (object != nullptr && (!is_about_files || object_kind == Kind::file)) {
        return static_cast<Scope*>(object);
      }
    }
  }
  return is_about_files && is_running() ? &default_file_scope() : nullptr;
}

/// The standard names MPI_COMM_SELF. Older programs set a handler only on MPI_COMM_WORLD.
Scope* default_scope() {
  Comm* const self = find<Comm>(MPI_COMM_SELF);
  return self == nullptr || self->is_errhandler_set ? self : find<Comm>(MPI_COMM_WORLD);
}

/// A call that makes a session or a communicator from nothing is given the handler to use.
const Errhandler* handler_among(const Call& call) {
  for (const Argument& argument : call.arguments()) {
    if (argument.kind == "errhandler" && !call.name().ends_with("errhandler")) {
      return find<Errhandler>(argument.value);
    }
  }
  return nullptr;
}

int raise_on(Scope* scope, int code, const std::string& detail) {
  const Call& call = Call::current();
  remember_error(code, detail);
  scope = scope != nullptr ? scope : scope_among(call);
  if (const Errhandler* handler = scope == nullptr ? handler_among(call) : nullptr) {
    const Kind kind = call.name() == "MPI_Session_init" ? Kind::session : Kind::comm;
    return handler->invoke(null_handle_of(kind), code, detail);
  }
  const Ref<Scope> owner = scope != nullptr ? scope : default_scope();
  if (!owner || !is_running()) {
    end_with_error(code, detail);
  }
  return owner->raise(code, detail);
}

}  // namespace

bool Passage::lock_if_needed() {
  // While MPI does not run, any thread may make the calls that are allowed then.
  const bool is_needed = !is_running() || is_threaded();
  if (is_needed) {
    LibraryLock::take();
  }
  return is_needed;
}

bool Passage::announce() {
  const bool is_watched = is_observed() && is_running();
  if (is_watched) {
    notify(&Observer::on_call, Call::current());
  }
  return is_watched;
}

void Passage::check(Period period) {
  define_constants();
  if (period == Period::running && !is_running()) {
    fail(MPI_ERR_OTHER, transport != nullptr ? "MPI was finalized before this call"
                                             : "MPI_Init must come before this call");
  }
}

void Passage::leave(bool is_locked, bool is_watched, int result) {
  if (is_watched) {
    notify(&Observer::on_return, Call::current(), result);
  }
  if (is_locked) {
    if (job.is_joined()) {
      wake_other_threads();
    }
    LibraryLock::give_back();
  }
}

int handle_failure(Period period) {
  Ref<Scope> scope;
  int code = MPI_ERR_NO_MEM;
  std::string detail = "out of memory";
  try {
    throw;
  } catch (const Error& error) {
    code = error.code();
    detail = error.what();
    if (const auto* scoped = dynamic_cast<const ScopedError*>(&error)) {
      scope = scoped->scope;
    }
  } catch (const std::bad_alloc&) {     // NOLINT(bugprone-empty-catch): as set above
  } catch (const std::length_error&) {  // NOLINT(bugprone-empty-catch)
  }
  return period == Period::tool ? code : raise_on(scope.get(), code, detail);
}

void fail_unwritten() {
  fail(MPI_ERR_UNSUPPORTED_OPERATION, Call::current().name(), " is not written yet");
}

}  // namespace minimpi
