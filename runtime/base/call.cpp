#include "base/call.hpp"

#include <link.h>

#include <algorithm>
#include <optional>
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

std::optional<ShownArgument> show(const Argument& argument) {
  const Parameter& parameter = *argument.parameter;
  if (is_shown_handle(parameter)) {
    return ShownArgument::of_object(describe_handle(argument.value, parameter.kind));
  }
  if (is_shown_number(parameter)) {
    return ShownArgument::of_number(parameter.sort, parameter.name(), argument.value);
  }
  if (argument.is_in_place()) {
    return ShownArgument{parameter.sort, "", 0, "MPI_IN_PLACE"};
  }
  return std::nullopt;
}

}  // namespace

/// Layers call this while they are loaded, which the loader does for one at a time.
void Call::add_layer(std::uintptr_t address) {
  const auto add_if_holder = [](dl_phdr_info* library, std::size_t /*size*/, void* wanted) {
    for (const auto& part : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const std::uintptr_t start = library->dlpi_addr + part.p_vaddr;
      if (part.p_type == PT_LOAD && handle_number(wanted) - start < part.p_memsz) {
        layers = new Layer{start, part.p_memsz, layers};
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(add_if_holder, as_handle<void*>(address));
}

std::vector<Argument> Call::arguments() const {
  std::vector<Argument> found;
  for (const Parameter& parameter : traits().parameters()) {
    found.push_back({&parameter, values_[found.size()]});
  }
  return found;
}

ShownArguments Call::shown_arguments() const {
  ShownArguments shown;
  for (const Argument& argument : arguments()) {
    if (auto one = show(argument)) {
      shown.push_back(std::move(*one));
    }
  }
  return shown;
}

ShownArgument ShownArgument::of_number(Parameter::Sort sort, std::string_view name,
                                       std::int64_t number) {
  ShownArgument shown{sort, std::string(name), number};
  if (number < 0 && sort != Parameter::Sort::number) {
    shown.symbol = sort == Parameter::Sort::rank ? describe_rank(number) : describe_tag(number);
  }
  return shown;
}

std::string ShownArgument::describe() const {
  return text(name, name.empty() ? "" : "=", symbol.empty() ? text(number) : symbol);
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
  const auto shown = show(argument);
  return shown ? shown->describe() : "";
}

std::string describe_call(FunctionId function, const ShownArguments& arguments) {
  std::string list;
  for (const ShownArgument& argument : arguments) {
    list += text(list.empty() ? "" : ", ", argument.describe());
  }
  return text(function_name(function), "(", list, ")");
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
