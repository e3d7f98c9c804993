// Where code is in a program's files. The launcher finds that out from a site or a stack.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace minimpi {

/// An instruction, in terms that hold in every process and outlive it.
struct Code {
  std::string file;
  std::uint64_t offset = 0;

  auto operator<=>(const Code&) const = default;
};

struct Place {
  Code code;
  std::string function;
  /// "ring.c:21", in a build with -g.
  std::string line;
};

/// What a stack says about the user's program.
struct UserStack {
  /// The MPI function that it is in, if any.
  std::string mpi_call;
  /// Its own frames, out to main.
  std::vector<Place> places;
};

}  // namespace minimpi
