#include "base/call.hpp"

#include <link.h>

#include <algorithm>
#include <optional>
#include <span>

namespace minimpi {
namespace {

ShownArgument show_handle(std::intptr_t handle, Kind kind) {
  if (handle_number(handle) == null_handle_of(kind)) {
    return ShownArgument::of_object(null_name_of(kind));
  }
  const auto* object = dynamic_cast<const NamedObject*>(handles.find(handle, kind));
  return object != nullptr ? ShownArgument::of_object(*object, kind)
                           : ShownArgument::of_object(text("an invalid ", noun_of(kind)));
}

/// "MPI_LOCK_SHARED" or "MPI_MODE_CREATE|MPI_MODE_RDWR". Empty if no name fits.
std::string name_constant(Family family, std::int64_t number) {
  std::string names;
  std::int64_t named_bits = 0;
  for (const NamedConstant& constant : named_constants()) {
    if (constant.family == family && constant.value == number) {
      return std::string(constant.name());
    }
    if (constant.family == family && constant.is_bit && (number & constant.value) != 0) {
      names += text(names.empty() ? "" : "|", constant.name());
      named_bits |= constant.value;
    }
  }
  return named_bits == number ? names : "";
}

}  // namespace

std::optional<ShownArgument> show(const Argument& argument) {
  const Parameter& parameter = *argument.parameter;
  if (is_shown_handle(parameter)) {
    return show_handle(argument.value, parameter.kind);
  }
  if (is_shown_number(parameter)) {
    ShownArgument shown =
        ShownArgument::of_number(parameter.sort, parameter.name(), argument.value);
    if (parameter.family != Family::none && shown.symbol.empty()) {
      shown.symbol = name_constant(parameter.family, argument.value);
    }
    return shown;
  }
  if (argument.is_in_place()) {
    return ShownArgument{parameter.sort, "", 0, "MPI_IN_PLACE"};
  }
  return std::nullopt;
}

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

std::intptr_t Call::original_value(int position) const {
  for (const BufferUse& use : traits().buffers()) {
    if (use.datatype != no_position && (position == use.count || position == use.datatype)) {
      const auto* type =
          static_cast<const NamedObject*>(handles.find(value(use.datatype), Kind::datatype));
      if (type != nullptr && type->stands_for) {
        return position == use.count ? type->stands_for->count : type->stands_for->datatype;
      }
    }
  }
  return value(position);
}

ShownArguments Call::shown_arguments() const {
  ShownArguments shown;
  for (int position = 0; position < traits().parameter_count; ++position) {
    if (auto one = show(given_argument(position))) {
      shown.push_back(std::move(*one));
    }
  }
  return shown;
}

ShownArgument ShownArgument::of_number(Parameter::Sort sort, std::string_view name,
                                       std::int64_t number) {
  ShownArgument shown{sort, std::string(name), number};
  if (number == MPI_UNDEFINED) {
    shown.symbol = "MPI_UNDEFINED";
  } else if (number < 0 && sort != Parameter::Sort::number) {
    shown.symbol = sort == Parameter::Sort::rank ? describe_rank(number) : describe_tag(number);
  }
  return shown;
}

std::string ShownArgument::describe() const {
  return text(name, name.empty() ? "" : "=", symbol.empty() ? text(number) : symbol);
}

ShownArgument ShownArgument::of_object(const NamedObject& object, Kind kind) {
  ShownArgument shown = of_object(describe_object(object, kind));
  shown.made_at = object.name.empty() ? object.made_at : Site::unknown;
  return shown;
}

Sentence ShownArgument::in_words(ProcessIndex process) const {
  return made_at != Site::unknown
             ? sentence(
                   Sentence::Part{Sentence::Part::Type::object, describe(), {process, made_at}})
             : sentence(describe());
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

Sentence call_in_words(FunctionId function, const ShownArguments& arguments, ProcessIndex process) {
  Sentence words = sentence(function_name(function), "(");
  const char* separator = "";
  for (const ShownArgument& argument : arguments) {
    append(words, sentence(std::exchange(separator, ", "), argument.in_words(process)));
  }
  return sentence(words, ")");
}

std::string describe_call(FunctionId function, const ShownArguments& arguments) {
  return call_in_words(function, arguments, {}).plain();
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
