#include "objects/error_codes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/per_thread.hpp"
#include "segment/record.hpp"

namespace minimpi {
namespace {

struct Predefined {
  int code;
  const char* name;
  const char* meaning;
};

#define CLASS(name, meaning) \
  Predefined {               \
    name, #name, meaning     \
  }

constexpr std::array predefined{
    CLASS(MPI_SUCCESS, "no error"),
    CLASS(MPI_ERR_BUFFER, "bad buffer"),
    CLASS(MPI_ERR_COUNT, "bad count"),
    CLASS(MPI_ERR_TYPE, "bad datatype"),
    CLASS(MPI_ERR_TAG, "bad tag"),
    CLASS(MPI_ERR_COMM, "bad communicator"),
    CLASS(MPI_ERR_RANK, "bad rank"),
    CLASS(MPI_ERR_REQUEST, "bad request"),
    CLASS(MPI_ERR_ROOT, "bad root"),
    CLASS(MPI_ERR_GROUP, "bad group"),
    CLASS(MPI_ERR_OP, "bad operation"),
    CLASS(MPI_ERR_TOPOLOGY, "bad topology"),
    CLASS(MPI_ERR_DIMS, "bad dimensions"),
    CLASS(MPI_ERR_ARG, "bad argument"),
    CLASS(MPI_ERR_UNKNOWN, "an error of unknown cause"),
    CLASS(MPI_ERR_TRUNCATE, "the message is longer than the buffer"),
    CLASS(MPI_ERR_OTHER, "an error with no class of its own"),
    CLASS(MPI_ERR_INTERN, "a fault inside the library"),
    CLASS(MPI_ERR_PENDING, "the request is not complete yet"),
    CLASS(MPI_ERR_IN_STATUS, "the statuses hold the errors"),
    CLASS(MPI_ERR_ACCESS, "access is denied"),
    CLASS(MPI_ERR_AMODE, "bad mode for opening a file"),
    CLASS(MPI_ERR_ASSERT, "bad assertion"),
    CLASS(MPI_ERR_BAD_FILE, "bad file name"),
    CLASS(MPI_ERR_BASE, "bad base address"),
    CLASS(MPI_ERR_CONVERSION, "the program's conversion function failed"),
    CLASS(MPI_ERR_DISP, "bad displacement"),
    CLASS(MPI_ERR_DUP_DATAREP, "the representation is registered already"),
    CLASS(MPI_ERR_FILE_EXISTS, "the file exists already"),
    CLASS(MPI_ERR_FILE_IN_USE, "the file is in use"),
    CLASS(MPI_ERR_FILE, "bad file handle"),
    CLASS(MPI_ERR_INFO_KEY, "bad info key"),
    CLASS(MPI_ERR_INFO_NOKEY, "the info key is not set"),
    CLASS(MPI_ERR_INFO_VALUE, "bad info value"),
    CLASS(MPI_ERR_INFO, "bad info object"),
    CLASS(MPI_ERR_IO, "reading or writing failed"),
    CLASS(MPI_ERR_KEYVAL, "bad attribute key"),
    CLASS(MPI_ERR_LOCKTYPE, "bad lock type"),
    CLASS(MPI_ERR_NAME, "the service name is not published"),
    CLASS(MPI_ERR_NO_MEM, "memory has run out"),
    CLASS(MPI_ERR_NOT_SAME, "the ranks of a collective call disagree"),
    CLASS(MPI_ERR_NO_SPACE, "the disk is full"),
    CLASS(MPI_ERR_NO_SUCH_FILE, "there is no such file"),
    CLASS(MPI_ERR_PORT, "bad port name"),
    CLASS(MPI_ERR_QUOTA, "the disk quota is used up"),
    CLASS(MPI_ERR_READ_ONLY, "the file can only be read"),
    CLASS(MPI_ERR_RMA_ATTACH, "the memory cannot be attached"),
    CLASS(MPI_ERR_RMA_CONFLICT, "accesses to a window conflict"),
    CLASS(MPI_ERR_RMA_RANGE, "the access lies outside the window"),
    CLASS(MPI_ERR_RMA_SHARED, "the memory cannot be shared"),
    CLASS(MPI_ERR_RMA_SYNC, "the call does not fit the window's epoch"),
    CLASS(MPI_ERR_SERVICE, "bad service name"),
    CLASS(MPI_ERR_SIZE, "bad size"),
    CLASS(MPI_ERR_SPAWN, "the processes could not be started"),
    CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "the representation is unknown"),
    CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "the operation is not supported"),
    CLASS(MPI_ERR_WIN, "bad window"),
    CLASS(MPI_ERR_RMA_FLAVOR, "the window is of the wrong flavour"),
    CLASS(MPI_ERR_PROC_ABORTED, "a peer has aborted"),
    CLASS(MPI_ERR_VALUE_TOO_LARGE, "the value does not fit"),
    CLASS(MPI_ERR_SESSION, "bad session"),
    CLASS(MPI_ERR_ERRHANDLER, "bad error handler"),
    CLASS(MPI_ERR_ABI, "the ABI's Fortran settings cannot be changed"),
    CLASS(MPI_T_ERR_CANNOT_INIT, "the tool interface cannot start"),
    CLASS(MPI_T_ERR_NOT_ACCESSIBLE, "that is out of reach now"),
    CLASS(MPI_T_ERR_NOT_INITIALIZED, "the tool interface is not started"),
    CLASS(MPI_T_ERR_NOT_SUPPORTED, "the tool interface does not offer that"),
    CLASS(MPI_T_ERR_MEMORY, "memory has run out"),
    CLASS(MPI_T_ERR_INVALID, "bad argument"),
    CLASS(MPI_T_ERR_INVALID_INDEX, "bad index"),
    CLASS(MPI_T_ERR_INVALID_ITEM, "bad item"),
    CLASS(MPI_T_ERR_INVALID_SESSION, "bad tool session"),
    CLASS(MPI_T_ERR_INVALID_HANDLE, "bad tool handle"),
    CLASS(MPI_T_ERR_INVALID_NAME, "nothing has that name"),
    CLASS(MPI_T_ERR_OUT_OF_HANDLES, "no tool handle is left"),
    CLASS(MPI_T_ERR_OUT_OF_SESSIONS, "no tool session is left"),
    CLASS(MPI_T_ERR_CVAR_SET_NOT_NOW, "the setting cannot be changed now"),
    CLASS(MPI_T_ERR_CVAR_SET_NEVER, "the setting cannot be changed"),
    CLASS(MPI_T_ERR_PVAR_NO_WRITE, "the counter cannot be written"),
    CLASS(MPI_T_ERR_PVAR_NO_STARTSTOP, "the counter always runs"),
    CLASS(MPI_T_ERR_PVAR_NO_ATOMIC, "the counter cannot be read and reset at once"),
    CLASS(MPI_ERR_LASTCODE, "the last predefined error code"),
};

#undef CLASS

const Predefined* find_predefined(int code) {
  const auto* found = std::ranges::find(predefined, code, &Predefined::code);
  return found != predefined.end() ? found : nullptr;
}

struct Added {
  int error_class;
  std::optional<std::string> words;
};

/// Never destroyed, since a program may call MPI from its own exit handlers.
std::map<int, Added>& added() {
  static auto* const codes = new std::map<int, Added>;
  return *codes;
}

Added& added_code(int code) {
  const auto found = added().find(code);
  if (found == added().end()) {
    fail(MPI_ERR_ARG, code, " is not an error class or code that the program added");
  }
  return found->second;
}

int next_code() {
  return (added().empty() ? MPI_ERR_LASTCODE : added().rbegin()->first) + 1;
}

void remove_bare(int code) {
  if (added_code(code).words) {
    fail(MPI_ERR_ARG, "error ", code, " still has a string; remove that first");
  }
  added().erase(code);
}

struct LatestError {
  int code;
  std::string detail;
};

}  // namespace

std::string error_name(int code) {
  const Predefined* found = find_predefined(code);
  return found != nullptr ? found->name : text("error ", code);
}

std::string error_meaning(int code) {
  if (const Predefined* found = find_predefined(code)) {
    return found->meaning;
  }
  return added().contains(code) ? added_code(code).words.value_or("") : "not an error code of MPI";
}

void remember_error(int code, const std::string& detail) {
  per_thread<LatestError>() = {code, detail.substr(0, MPI_MAX_ERROR_STRING - 1)};
}

int& last_used_error_class() {
  static int last = MPI_ERR_LASTCODE;
  return last;
}

int error_class(int code) {
  return find_predefined(code) != nullptr ? code : added_code(code).error_class;
}

std::string error_string(int code) {
  if (find_predefined(code) == nullptr) {
    return added_code(code).words.value_or("");
  }
  const auto& latest_error = per_thread<LatestError>();
  const bool has_detail = code == latest_error.code && code != MPI_SUCCESS;
  return text(error_name(code), ": ", has_detail ? latest_error.detail : error_meaning(code));
}

int add_error_class() {
  const int code = next_code();
  added()[code].error_class = code;
  last_used_error_class() = code;
  return code;
}

int add_error_code(int its_class) {
  if (error_class(its_class) != its_class) {
    fail(MPI_ERR_ARG, its_class, " is an error code, not a class");
  }
  const int code = next_code();
  added()[code].error_class = its_class;
  return code;
}

void add_error_string(int code, const std::string& words) {
  if (words.size() >= MPI_MAX_ERROR_STRING) {
    fail(MPI_ERR_ARG, "the string has ", words.size(), " characters; the limit is ",
         MPI_MAX_ERROR_STRING - 1);
  }
  added_code(code).words = words;
}

void remove_error_class(int its_class) {
  if (added_code(its_class).error_class != its_class) {
    fail(MPI_ERR_ARG, its_class, " is an error code, not a class");
  }
  int last = MPI_ERR_LASTCODE;
  for (const auto& [code, entry] : added()) {
    if (code != its_class && entry.error_class == its_class) {
      fail(MPI_ERR_ARG, "the class still has the code ", code, "; remove that first");
    }
    last = code != its_class && entry.error_class == code ? code : last;
  }
  remove_bare(its_class);
  last_used_error_class() = last;
}

void remove_error_code(int code) {
  if (added_code(code).error_class == code) {
    fail(MPI_ERR_ARG, code, " is an error class; use MPI_Remove_error_class");
  }
  remove_bare(code);
}

void remove_error_string(int code) {
  if (!std::exchange(added_code(code).words, std::nullopt)) {
    fail(MPI_ERR_ARG, "error ", code, " has no string");
  }
}

}  // namespace minimpi
