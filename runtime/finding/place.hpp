// Where code is in a program's files. The launcher finds that out from a site or a stack.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace minimpi {

/// An instruction, in terms that hold in every process and outlive it.
struct Code {
  std::string file;
  std::uint64_t offset = 0;

  auto operator<=>(const Code&) const = default;
};

/// One frame of a stack, which may be that of an inlined function or of a script.
struct Place {
  Code code;
  std::string function;
  /// The path of the source file and the line in it, in a build with -g.
  std::string source;
  int line = 0;

  [[nodiscard]] bool has_line() const { return line > 0; }
  static auto fields(auto& self) { return std::tie(self.function, self.source, self.line); }
};

/// The program's own frames, from the innermost out to main.
using Callers = std::vector<Place>;

/// What the launcher's helper knows of an instruction.
struct Located {
  /// More than one where functions were inlined; none in a library's header.
  Callers places;
  /// Whether what called it is not the program's.
  bool is_main = false;
  /// Whether its file is the MPI library or a layer over it; see minimpi/layer.h.
  bool is_part_of_mpi = false;

  static auto fields(auto& self) {
    return std::tie(self.places, self.is_main, self.is_part_of_mpi);
  }
};

/// What a stack says about the user's program.
struct UserStack {
  /// The MPI function that it is in, if any.
  std::string mpi_call;
  Callers places;
};

}  // namespace minimpi
