// What a process that has slept for a while tells the launcher, in the form of a WaitNote. The
// launcher shows it only if the job turns out to be stuck, or the user asks.
#pragma once

#include <set>
#include <vector>

#include "finding/reporting.hpp"
#include "message/envelope.hpp"
#include "message/request.hpp"

namespace minimpi {

class Message;

class WaitReport {
 public:
  void blocked_in(const Call& call);
  /// Lists a request that the blocked call waits for, and has it explain itself.
  void waits_for(const Request& request);
  void needs(ProcessIndex process) { needed_.insert(process); }
  void awaits(const Envelope& envelope) { awaited_.push_back(envelope); }
  void in_collective(const Comm& comm, std::uint32_t number, FunctionId function);
  void hint(const Sentence& words);
  void meets_other_collective(const Sentence& words) { waiting_.mismatches = {words}; }
  /// Only a tool keeps the send of that call from being over.
  void would_buffer(const Origin& origin);

  /// All of it, with hints about the unreceived messages that come closest to those awaited.
  [[nodiscard]] Waiting finish();

 private:
  [[nodiscard]] int closeness(const Envelope& message) const;

  Waiting waiting_;
  int requests_ = 0;
  std::set<ProcessIndex> needed_;
  std::vector<Envelope> awaited_;
};

/// "rank 1 sent rank 0 a message with tag 8 (ring.c:24)", with ranks as the launcher counts them.
Sentence describe_unreceived(const Message& message, bool names_world = false);

}  // namespace minimpi
