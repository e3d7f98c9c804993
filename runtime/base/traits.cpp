#include "base/traits.hpp"

#include <array>

namespace minimpi {
namespace {

// Defines all_names, all_parameters, all_buffers and all_traits.
#include "base/table_of_traits.h"

}  // namespace

std::string_view Parameter::name() const {
  return &all_names[name_start];
}

std::string_view Traits::name() const {
  return &all_names[name_start];
}

std::span<const Parameter> Traits::parameters() const {
  return std::span(all_parameters).subspan(first_parameter, parameter_count);
}

std::span<const BufferUse> Traits::buffers() const {
  return std::span(all_buffers).subspan(first_buffer, buffer_count);
}

std::string_view NamedConstant::name() const {
  return &all_names[name_start];
}

std::span<const NamedConstant> named_constants() {
  return all_constants;
}

const Traits& traits_of(FunctionId function) {
  // A number from a stamp or a record may have been overwritten by a stray store of the program.
  const auto index = static_cast<std::size_t>(function);
  return all_traits[index < all_traits.size() ? index : 0];
}

}  // namespace minimpi
