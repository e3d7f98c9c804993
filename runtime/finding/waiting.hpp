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

  static auto fields(auto& self) {
    return std::tie(self.calls, self.needs, self.collectives, self.hints);
  }
};

}  // namespace minimpi
