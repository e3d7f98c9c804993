// For "did you mean".
#pragma once

#include <string_view>

namespace minimpi {

/// How many letters must be added, removed or replaced.
std::size_t edit_distance(std::string_view from, std::string_view to);

}  // namespace minimpi
