// Has Boost.Program_options take a command line apart, by the table of flags.
#pragma once

#include <string>
#include <vector>

#include "command/flags.hpp"

namespace minimpi {

struct GivenFlag {
  const Flag* flag;
  Words values;
  /// The flag and its values, as the user wrote them.
  Words typed;
};

/// What stands between two colons.
struct ParsedProgram {
  std::vector<GivenFlag> flags;
  /// The program and its arguments.
  Words command;
  /// The same, with any "--" before it.
  Words typed_command;
};

/// Throws a Refusal for an unknown flag, or a wrong number of values.
ParsedProgram parse_program(const Words& words);

/// The list of flags for --help.
std::string describe_flags();

}  // namespace minimpi
