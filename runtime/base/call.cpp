#include "base/call.hpp"

#include <link.h>

#include <algorithm>
#include <span>

namespace minimpi {
namespace {

std::string describe_handle(std::intptr_t handle, Kind kind) {
  if (handle_number(handle) == null_handle_of(kind)) {
    return null_name_of(kind);
  }
  const auto* object = dynamic_cast<const NamedObject*>(handles.find(handle, kind));
  return object != nullptr ? describe_object(*object, kind) : text("an invalid ", noun_of(kind));
}

int note_fortran_code(dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
  if (std::string_view(library->dlpi_name).find("libmpifort_abi") == std::string_view::npos) {
    return 0;
  }
  for (const auto& part : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (part.p_type == PT_LOAD && (part.p_flags & PF_X) != 0) {
      fortran_code = {library->dlpi_addr + part.p_vaddr, part.p_memsz};
    }
  }
  return 1;
}

}  // namespace

void find_fortran_code() {
  dl_iterate_phdr(note_fortran_code, nullptr);
}

std::vector<Argument> Call::arguments() const {
  std::vector<Argument> found;
  for (const Parameter& parameter : traits().parameters()) {
    found.push_back({&parameter, values_[found.size()]});
  }
  return found;
}

std::string Call::describe() const {
  std::string list;
  for (const Argument& argument : arguments()) {
    const std::string described = describe_argument(argument);
    list += list.empty() || described.empty() ? described : ", " + described;
  }
  return text(name(), "(", list, ")");
}

bool is_shown_number(const Parameter& parameter) {
  using Sort = Parameter::Sort;
  const Sort sort = parameter.sort;
  return parameter.is_value() && (sort == Sort::number || sort == Sort::rank || sort == Sort::tag);
}

bool is_shown_handle(const Parameter& parameter) {
  static constexpr std::array named{Kind::comm, Kind::datatype, Kind::file, Kind::op, Kind::window};
  return parameter.is_value() && std::ranges::count(named, parameter.kind) > 0;
}

std::string describe_argument(const Argument& argument) {
  const Parameter& parameter = *argument.parameter;
  if (is_shown_handle(parameter)) {
    return describe_handle(argument.value, parameter.kind);
  }
  if (!is_shown_number(parameter)) {
    return argument.is_in_place() ? "MPI_IN_PLACE" : "";
  }
  return text(parameter.name(), "=",
              parameter.sort == Parameter::Sort::rank  ? describe_rank(argument.value)
              : parameter.sort == Parameter::Sort::tag ? describe_tag(argument.value)
                                                       : text(argument.value));
}

std::string describe_rank(std::intptr_t rank) {
  switch (rank) {
    case MPI_ANY_SOURCE:
      return "MPI_ANY_SOURCE";
    case MPI_PROC_NULL:
      return "MPI_PROC_NULL";
    case MPI_ROOT:
      return "MPI_ROOT";
    default:
      return text(rank);
  }
}

std::string describe_tag(std::intptr_t tag) {
  return tag == MPI_ANY_TAG ? "MPI_ANY_TAG" : text(tag);
}

std::string describe_object(const NamedObject& object, Kind kind) {
  if (!object.name.empty()) {
    return object.name;
  }
  return kind == Kind::datatype ? "a derived datatype" : text("an unnamed ", noun_of(kind));
}

}  // namespace minimpi
