// Tells a search which choices could have had a *later* outcome: one that was not among their
// options, and did not depend on them either.
//
// Each process keeps a vector clock of calls, which travels with its messages. A send that is held
// adds no dependence, since it might have been buffered. When a message, a completion or a shared
// action shows up whose clock does not know of an earlier choice that it would have suited, the two
// race. That choice's step is marked, with the clock as what the later outcome needs.
#pragma once

#include <map>

#include "message/observer.hpp"
#include "tools/scheduler/choice.hpp"

namespace minimpi {

class Races final : public Observer {
 public:
  Races();

  /// A receive or probe with these options was decided. A probe has no request.
  void watch_messages(std::uint32_t step, const Envelope& sought, const std::vector<int>& senders,
                      Request* receive);
  /// The request was not complete when the current call asked.
  void watch_request(std::uint32_t step, Request& request);
  /// The current call does this. It had waited for the act with the number `awaited`, or 0.
  void add_act(std::optional<std::uint32_t> step, const Act& act, std::uint64_t awaited);
  void on_release(const SharedAction& lock);
  /// The number of the first act after `after` that does not commute with this one, or 0.
  [[nodiscard]] std::uint64_t find_conflict(const Act& act, std::uint64_t after) const;
  [[nodiscard]] std::uint64_t acts() const;
  [[nodiscard]] const Progress& clock() const { return clock_; }

  void on_call(const Call& call) override;
  void on_send(Send& send) override;
  void on_receive(Receive& receive) override;
  void on_plan(Plan& plan) override;
  void on_match(Receive& receive, const Packet& first, const std::string& annotation) override;
  void on_probed(const Message& message) override;
  void on_remark(const std::string& words) override;
  void on_conclude(Request& request) override;
  void on_partition(Request& request, int /*partition*/) override {
    if (request.is_complete()) {
      on_conclude(request);
    }
  }
  void on_stop() override;

 private:
  struct Notes;
  struct History;

  struct WatchedMatch {
    std::uint32_t step;
    Envelope sought;
    std::vector<int> senders;
    /// The call in which the program learnt the outcome.
    int known_at;
  };

  Notes& notes_of(Request& request);
  void check_message(const Packet& first, const Progress& clock);

  std::size_t home_;
  History& history_;
  /// It lies in the history, where the others see it.
  Progress& clock_;
  Progress clock_at_call_{};
  std::vector<WatchedMatch> matches_;
  /// By envelope: how many of the matches were compared with an earlier message that had it. That
  /// one would have come first.
  std::map<std::pair<std::uint64_t, int>, std::size_t> compared_;
};

}  // namespace minimpi
