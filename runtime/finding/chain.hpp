// The callers of one MPI call. A process writes each of its chains once, into the segment's file.
// The chain's number says where, so the launcher can read it even after the process has ended.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/site.hpp"

namespace minimpi {

/// A frame of an interpreter, which knows its own names.
struct ScriptFrame {
  std::string function;
  std::string source;
  int line = 0;

  static auto fields(auto& self) { return std::tie(self.function, self.source, self.line); }
};

/// Both lists start with the innermost frame. The script's frames lie outside the others.
struct Chain {
  std::vector<std::uintptr_t> return_addresses;
  std::vector<ScriptFrame> script{};

  static auto fields(auto& self) { return std::tie(self.return_addresses, self.script); }
};

class Segment;

/// None if the segment has no room. For one thread at a time.
ChainNumber write_chain(const Segment& segment, const Chain& chain);
/// A site that is a plain address gives a chain of that one.
Chain read_chain(const Segment& segment, Site site);

}  // namespace minimpi
