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
  Places(const Segment& segment, const Processes& processes, std::string locator)
      : segment_(segment), processes_(processes), locator_(std::move(locator)) {}

  /// Never empty. The process must be live, unless its files were noted while it was.
  Callers callers_of(ProcessSite where);
  void note_files(ProcessSite where);
  /// Fills in its ranks and places, from its calls and sentences.
  void complete(Finding& finding);

  /// `addresses` are return addresses, in decimal, with spaces between them.
  Stack stack_from(const Process& process, std::string_view addresses);
  /// Empty where the system does not let us look.
  Stack stack_now(const Process& process);
  UserStack follow(const Stack& stack);
  /// Whether the instruction is the program's, and not MPI's or the system's.
  bool is_programs(const Code& code);

  /// Lets the helper end. It is started again when needed.
  void rest() { questions_ = {}; }

 private:
  Stack stack_of(const Process& process, const std::vector<std::uintptr_t>& return_addresses);
  const Located& locate(const Code& code);
  void start_locator();
  std::string ask(const std::string& question);

  const Segment& segment_;
  const Processes& processes_;
  std::string locator_;
  Descriptor questions_;
  Descriptor answers_;
  /// By world and rank, as an index may pass to a later process.
  std::map<std::pair<int, int>, std::vector<Mapping>> mappings_;
  std::map<Code, Located> known_;
};

}  // namespace minimpi
