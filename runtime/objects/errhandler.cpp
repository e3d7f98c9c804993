#include "objects/errhandler.hpp"

#include <cstdlib>

#include "base/call.hpp"
#include "base/reserve.hpp"
#include "finding/reporting.hpp"
#include "objects/error_codes.hpp"
#include "protocol/spawn.hpp"
#include "segment/job.hpp"

namespace minimpi {

Errhandler& Errhandler::checked_for(Kind owner) {
  if (function_ != nullptr && for_kind_ != owner) {
    fail(MPI_ERR_ERRHANDLER, "the error handler was made for a ", noun_of(for_kind_), ", not a ",
         noun_of(owner));
  }
  return *this;
}

int Errhandler::invoke(std::uintptr_t owner, int code, const Sentence& detail) const {
  if (function_ != nullptr) {
    auto* owner_handle = as_handle<void*>(owner);
    function_(static_cast<void*>(&owner_handle), &code);
  } else if (as_handle<MPI_Errhandler>(handle()) != MPI_ERRORS_RETURN) {
    end_with_error(code, detail);
  }
  return code;
}

int Scope::raise(int code, const Sentence& detail) {
  const Ref<Errhandler> held = errhandler;  // The callback may replace it.
  return held->invoke(handle() != 0 ? handle() : null_handle_of(scope_kind_), code, detail);
}

void define_errhandlers() {
  for (MPI_Errhandler handle : {MPI_ERRORS_ARE_FATAL, MPI_ERRORS_ABORT, MPI_ERRORS_RETURN}) {
    handles.predefine(*new Errhandler, Kind::errhandler, handle_number(handle));
  }
}

std::string_view initial_errhandler_name() {
  const char* name = std::getenv(errhandler_variable);
  return name != nullptr ? name : errhandler_names[0];
}

MPI_Errhandler initial_errhandler() {
  const std::string_view name = initial_errhandler_name();
  return name == errhandler_names[2]   ? MPI_ERRORS_RETURN
         : name == errhandler_names[1] ? MPI_ERRORS_ABORT
                                       : MPI_ERRORS_ARE_FATAL;
}

Scope& default_file_scope() {
  static Scope* const scope = [] {
    const Ref<Scope> made = make<Scope>(Kind::file);
    made->errhandler = &lookup<Errhandler>(MPI_ERRORS_RETURN);
    return Ref<Scope>(made).detach();
  }();
  return *scope;
}

void end_with_error(int code, const Sentence& detail) {
  spend_reserve();
  try_to_join_job();  // Even before MPI_Init, the launcher can say which rank and line this is.
  const ShownCall call = show_current_call();
  const int exit_code = code > 0 && code <= MPI_ERR_ABI ? code : 1;
  if (Call::own_call_depth > 0) {  // A layer made this call. The program knows only the place.
    end_job(exit_code, {.kind = FindingKind::mpi_error,
                        .summary = sentence("failed", location_of(call.where), "\n  ",
                                            error_name(code), ": ", detail),
                        .code = code});
  }
  end_job(exit_code, {.kind = FindingKind::mpi_error,
                      .summary = sentence("failed in ", call.in_words(), location_of(call.where),
                                          "\n  ", error_name(code), ": ", detail),
                      .code = code,
                      .calls = {call}});
}

void set_errhandler(Scope& scope, Errhandler& errhandler) {
  scope.errhandler = &errhandler.checked_for(scope.scope_kind());
  scope.is_errhandler_set = true;
}

Ref<Errhandler> get_errhandler(Scope& scope) {
  return scope.errhandler;
}

void call_errhandler(Scope& scope, int code) {
  scope.raise(code, error_meaning(code));
}

}  // namespace minimpi
