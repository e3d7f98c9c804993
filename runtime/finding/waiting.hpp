// What a process that has slept for a while waits for. It leaves this in its WaitNote, and the
// launcher makes a finding of all the notes if the job is stuck, or the user asks.
#pragma once

#include <vector>

#include "finding/finding.hpp"

namespace minimpi {

struct Waiting {
  /// The process is in the collective with this number on that communicator.
  struct Collective {
    std::uint64_t context = 0;
    std::uint32_t number = 0;
    FunctionId function = FunctionId::none;

    bool operator==(const Collective&) const = default;
    static auto fields(auto& self) { return std::tie(self.context, self.number, self.function); }
  };

  /// The call of each blocked thread, followed by those that made the requests it awaits.
  std::vector<ShownCall> calls;
  /// It cannot go on before these act.
  std::vector<ProcessIndex> needs;
  std::vector<Collective> collectives;
  /// Such as a message that nearly matches.
  std::vector<Sentence> hints;
  /// A message shows that another rank is in another collective.
  std::vector<Sentence> mismatches;
  /// What is known to have gone wrong, such as an exception that ended a script.
  std::vector<Sentence> causes;
  /// The calls whose sends would be over, if a tool did not keep them from being buffered.
  std::vector<ShownCall> unbuffered;

  static auto fields(auto& self) {
    return std::tie(self.calls, self.needs, self.collectives, self.hints, self.mismatches,
                    self.causes, self.unbuffered);
  }
};

/// What a debugger's user can ask about a process. Long lists are cut, and the rest counted.
struct Queues {
  std::vector<ShownCall> sends;
  std::vector<ShownCall> receives;
  std::vector<Sentence> messages;
  std::size_t left_out = 0;

  static auto fields(auto& self) {
    return std::tie(self.sends, self.receives, self.messages, self.left_out);
  }
};

}  // namespace minimpi
