#include "base/call.hpp"

#include <link.h>

#include <algorithm>
#include <span>

#include "base/function_names.h"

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

std::string_view function_name(Signature signature) {
  const std::string_view whole = signature + 3;
  return whole.substr(0, whole.find(' '));
}

std::string_view function_name(int number) {
  std::string_view names = MINIMPI_FUNCTION_NAMES;
  for (; number > 0; --number) {
    names.remove_prefix(names.find(' ') + 1);
  }
  return names.substr(0, names.find(' '));
}

std::vector<Argument> Call::arguments() const {
  std::vector<Argument> found;
  std::string_view rest = signature_;
  for (auto space = rest.find(' '); space != std::string_view::npos; space = rest.find(' ')) {
    rest.remove_prefix(space + 1);
    const std::string_view parameter = rest.substr(0, rest.find(' '));
    const auto colon = parameter.find(':');
    found.push_back(
        {parameter.substr(0, colon), parameter.substr(colon + 1), values_[found.size()]});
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

std::string describe_argument(const Argument& argument) {
  static constexpr std::array<std::pair<std::string_view, Kind>, 5> named{{
      {"comm", Kind::comm},
      {"datatype", Kind::datatype},
      {"file", Kind::file},
      {"op", Kind::op},
      {"win", Kind::window},
  }};
  static constexpr std::array<std::string_view, 9> numbers{
      "int", "count", "number", "large", "aint", "displacement", "unit", "offset", "index"};
  const auto [name, kind, value] = argument;
  for (const auto& [kind_name, object_kind] : named) {
    if (kind == kind_name) {
      return describe_handle(value, object_kind);
    }
  }
  if (kind == "rank") {
    return text(name, "=", describe_rank(value));
  }
  if (kind == "tag") {
    return text(name, "=", describe_tag(value));
  }
  if (kind.ends_with("buffer") && value == reinterpret_cast<std::intptr_t>(MPI_IN_PLACE)) {
    return "MPI_IN_PLACE";
  }
  return std::ranges::find(numbers, kind) != numbers.end() ? text(name, "=", value) : "";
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
