// Turns addresses in a running process into functions, files and lines.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "job/processes.hpp"
#include "system/descriptor.hpp"
#include "system/proc.hpp"

namespace minimpi {

/// An instruction, in terms that hold in every process and outlive it.
struct Code {
  std::string file;
  std::uint64_t offset = 0;

  auto operator<=>(const Code&) const = default;
};

/// Innermost first.
using Stack = std::vector<Code>;

struct Place {
  Code code;
  std::string function;
  /// "ring.c:21", in a build with -g.
  std::string line;

  /// The line, or else the function, or else the offset.
  [[nodiscard]] std::string describe() const;
};

/// What a stack says about the user's program.
struct UserStack {
  /// The MPI function that it is in, if any.
  std::string mpi_call;
  /// Its own frames, out to main.
  std::vector<Place> places;
};

class Places {
 public:
  Places(const Processes& processes, std::string locator)
      : processes_(processes), locator_(std::move(locator)) {}

  /// Replaces each marked site, and puts `edges` on both sides of it.
  std::string resolve(std::string_view marked, std::string_view edges = "");

  /// `addresses` are return addresses, in decimal, with spaces between them.
  Stack stack_from(const Process& process, std::string_view addresses);
  /// Empty where the system does not let us look.
  Stack stack_now(const Process& process);
  UserStack follow(const Stack& stack);

  /// Lets the helper end. It is started again when needed.
  void rest() { questions_ = {}; }

 private:
  Code code_before(const Process& process, std::uintptr_t return_address);
  const Place& place_of(const Code& code);
  void start_locator();
  std::string ask(const std::string& question);

  const Processes& processes_;
  std::string locator_;
  Descriptor questions_;
  Descriptor answers_;
  std::map<int, std::vector<Mapping>> mappings_;
  std::map<Code, Place> known_;
};

}  // namespace minimpi
