#include "base/object.hpp"

#include <limits>

namespace minimpi {
namespace {

struct ObjectKindFacts {
  const char* noun;
  int error_class;
  const void* null_handle;
  const char* null_name;
};

ObjectKindFacts facts_of(Kind kind) {
  switch (kind) {
    case Kind::comm:
      return {"communicator", MPI_ERR_COMM, MPI_COMM_NULL, "MPI_COMM_NULL"};
    case Kind::datatype:
      return {"datatype", MPI_ERR_TYPE, MPI_DATATYPE_NULL, "MPI_DATATYPE_NULL"};
    case Kind::errhandler:
      return {"error handler", MPI_ERR_ERRHANDLER, MPI_ERRHANDLER_NULL, "MPI_ERRHANDLER_NULL"};
    case Kind::file:
      return {"file", MPI_ERR_FILE, MPI_FILE_NULL, "MPI_FILE_NULL"};
    case Kind::group:
      return {"group", MPI_ERR_GROUP, MPI_GROUP_NULL, "MPI_GROUP_NULL"};
    case Kind::info:
      return {"info object", MPI_ERR_INFO, MPI_INFO_NULL, "MPI_INFO_NULL"};
    case Kind::keyval:
      return {"attribute key", MPI_ERR_KEYVAL, nullptr, "MPI_KEYVAL_INVALID"};
    case Kind::message:
      return {"message", MPI_ERR_REQUEST, MPI_MESSAGE_NULL, "MPI_MESSAGE_NULL"};
    case Kind::op:
      return {"operation", MPI_ERR_OP, MPI_OP_NULL, "MPI_OP_NULL"};
    case Kind::request:
      return {"request", MPI_ERR_REQUEST, MPI_REQUEST_NULL, "MPI_REQUEST_NULL"};
    case Kind::session:
      return {"session", MPI_ERR_SESSION, MPI_SESSION_NULL, "MPI_SESSION_NULL"};
    case Kind::window:
      return {"window", MPI_ERR_WIN, MPI_WIN_NULL, "MPI_WIN_NULL"};
    case Kind::none:
      break;
  }
  return {"object", MPI_ERR_ARG, nullptr, "null"};
}

}  // namespace

HandleTable handles;

int HandleTable::add_entry() {
  if (first_dynamic + used_ == capacity) {
    fail(MPI_ERR_NO_MEM, "the limit of ", capacity - first_dynamic,
         " live handles in one process is reached; free those that are done with");
  }
  const int index = first_dynamic + used_++;
  entries_[index].handle = index;
  return index;
}

void HandleTable::predefine(Object& object, Kind kind, std::uintptr_t handle) {
  Entry& entry = entries_.at(handle);
  entry.object = &object;
  entry.handle = static_cast<std::uint32_t>(handle);
  entry.kind = kind;
  object.handle_ = static_cast<int>(handle);
  ++object.references_;
}

const char* noun_of(Kind kind) {
  return facts_of(kind).noun;
}

int error_class_of(Kind kind) {
  return facts_of(kind).error_class;
}

std::uintptr_t null_handle_of(Kind kind) {
  return handle_number(facts_of(kind).null_handle);
}

const char* null_name_of(Kind kind) {
  return facts_of(kind).null_name;
}

void fail_bad_handle(std::uintptr_t handle, Kind kind) {
  const ObjectKindFacts facts = facts_of(kind);
  if (handle == null_handle_of(kind)) {
    fail(facts.error_class, "the ", facts.noun, " is ", facts.null_name, ", which names nothing");
  }
  fail(facts.error_class, as_handle<const void*>(handle), " is not the handle of a live ",
       facts.noun, ": it was freed, or never set");
}

}  // namespace minimpi
