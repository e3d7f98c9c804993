// The settings and counters that the tool interface shows.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>

namespace minimpi {

/// Every setting is fixed before MPI starts.
struct Setting {
  const char* name;
  const char* description;
  std::variant<int (*)(), std::string (*)()> read;
  /// The names of its values from 0 on, if they have names.
  std::span<const char* const> value_names = {};
};

struct Counter {
  const char* name;
  const char* description;
  /// MPI_T_PVAR_CLASS_COUNTER or MPI_T_PVAR_CLASS_LEVEL.
  int variable_class;
  std::uint64_t (*read)();
};

std::span<const Setting> all_settings();
std::span<const Counter> all_counters();

}  // namespace minimpi
