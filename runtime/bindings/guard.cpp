#include "bindings/guard.hpp"

#include <algorithm>
#include <new>

#include "base/reserve.hpp"
#include "bindings/lifetime.hpp"
#include "finding/callers.hpp"
#include "message/progress.hpp"
#include "objects/error_codes.hpp"
#include "rma/streak.hpp"
#include "tools/checker/declared.hpp"

namespace minimpi {
namespace {

/// The object among the call's arguments whose handler is due, if it is valid.
Scope* scope_among(const Call& call) {
  static constexpr std::array scopes{Kind::window, Kind::file, Kind::comm, Kind::session};
  const bool is_about_files = call.traits().error_owner == Kind::file;
  for (auto [parameter, value] : call.arguments()) {
    const Kind kind = parameter->kind;
    if (std::ranges::count(scopes, kind) == 0 || (is_about_files && kind != Kind::file) ||
        parameter->direction == Parameter::Direction::result) {
      continue;
    }
    if (parameter->direction == Parameter::Direction::changed && value != 0) {
      value = *as_handle<const std::intptr_t*>(value);
    }
    if (Object* object = handles.find(value, kind)) {
      return static_cast<Scope*>(object);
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
  const Kind made = call.traits().error_owner;
  for (const Argument& argument : call.arguments()) {
    if (argument.parameter->kind == Kind::errhandler && made != Kind::none && made != Kind::file) {
      return find<Errhandler>(argument.value);
    }
  }
  return nullptr;
}

int raise_on(Scope* scope, int code, const Sentence& detail) {
  const Call& call = Call::current();
  remember_error(code, detail.plain());
  scope = scope != nullptr ? scope : scope_among(call);
  if (const Errhandler* handler = scope == nullptr ? handler_among(call) : nullptr) {
    return handler->invoke(null_handle_of(call.traits().error_owner), code, detail);
  }
  const Ref<Scope> owner = scope != nullptr ? scope : default_scope();
  if (!owner || !is_running()) {
    if (initial_errhandler() == MPI_ERRORS_RETURN) {
      return code;
    }
    end_with_error(code, detail);
  }
  return owner->raise(code, detail);
}

}  // namespace

bool Guard::lock_if_needed(Period period) {
  // While MPI does not run, any thread may make the calls that are allowed then. MPI_T has a
  // level of thread support of its own.
  const bool is_needed = !is_running() || is_threaded() || period == Period::tool;
  if (is_needed) {
    LibraryLock::take();
  }
  return is_needed;
}

bool Guard::announce() {
  if (is_running()) {
    end_streak_if_broken();
    check_declarations(Call::current());
  }
  const bool is_watched = is_observed() && is_running();
  if (is_watched) {
    if (job.header->settings.notes_callers) {
      note_callers(Call::current());
    }
    notify(&Observer::on_call, Call::current());
  }
  return is_watched;
}

void Guard::check(Period period) {
  define_constants();
  if (period == Period::running && !is_running()) {
    fail(MPI_ERR_OTHER, transport != nullptr ? "MPI was finalized before this call"
                                             : "MPI_Init must come before this call");
  }
}

void Guard::leave(bool is_locked, bool is_watched, int result) {
  try {
    if (is_watched) {
      notify(&Observer::on_return, Call::current(), result);
    }
  } catch (const std::bad_alloc&) {  // The call is over, and can no longer return an error.
    spend_reserve();
    end_with_error(MPI_ERR_NO_MEM, "out of memory" + describe_memory_limit());
  }
  if (is_locked) {
    if (job.is_joined()) {
      wake_other_threads();
    }
    LibraryLock::give_back();
  }
}

int handle_failure(Period period) {
  const auto raise = [&](Scope* scope, int code, const Sentence& detail) {
    return period == Period::tool ? code : raise_on(scope, code, detail);
  };
  try {
    try {
      throw;
    } catch (const ScopedError& error) {
      return raise(error.scope.get(), error.code(), error.detail());
    } catch (const Error& error) {
      return raise(nullptr, error.code(), error.detail());
    }
  } catch (const std::bad_alloc&) {     // NOLINT(bugprone-empty-catch): see below
  } catch (const std::length_error&) {  // NOLINT(bugprone-empty-catch)
  }
  spend_reserve();
  const int code = raise(nullptr, MPI_ERR_NO_MEM, "out of memory" + describe_memory_limit());
  keep_reserve();
  return code;
}

}  // namespace minimpi
