// Turns addresses in a running process into functions, files and lines.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "finding/finding.hpp"
#include "job/processes.hpp"
#include "system/descriptor.hpp"
#include "system/proc.hpp"

namespace minimpi {

/// Innermost first.
using Stack = std::vector<Code>;

class Places {
 public:
  Places(const Processes& processes, std::string locator)
      : processes_(processes), locator_(std::move(locator)) {}

  /// The process must be live, unless a site in the same file was asked for while it was.
  const Place& place_of(ProcessSite where);
  /// Fills in its ranks and places, from its calls and sentences.
  void complete(Finding& finding);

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
  /// By world and rank, as an index may pass to a later process.
  std::map<std::pair<int, int>, std::vector<Mapping>> mappings_;
  std::map<Code, Place> known_;
};

}  // namespace minimpi
