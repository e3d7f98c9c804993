// The standard lets any standard send wait for its receiver, and any collective for all its ranks.
// The checker and the scheduler use that freedom, so that a program which relies on buffering is
// seen to hang.
//
// Such a send or collective does its work as usual, but is *held* until its receiver has matched
// it, or all ranks have entered. So it can still be buffered after all: when the launcher asks,
// because the job is stuck (see launcher/run/stalls.hpp), or when the scheduler chooses so.
#pragma once

#include <map>
#include <set>

#include "collective/plan.hpp"
#include "message/send.hpp"

namespace minimpi {

constexpr const char* ready_send_rule = "a ready send may start only once its receive is posted";

inline SendMode mode_of(const Send& send) {
  return traits_of(send.origin.function).send_mode;
}

class Unbuffered final : public Observer {
 public:
  /// Must be attached in every process of a job, or in none.
  static Unbuffered& observer();

  /// Asked once for each send and collective that may be held. Returns a number for `on_stuck`, or
  /// nothing to leave it buffered.
  std::function<std::optional<int>(const Request&)> withholds = [](const Request& /*request*/) {
    return 0;
  };
  /// Hears of those that the launcher has found to be stuck.
  std::function<void(int number)> on_stuck = [](int /*number*/) {};
  /// Whether nothing is ever held, in any process.
  bool is_off = job.header->settings.keeps_buffering;
  /// Whether a send that is too long to be buffered in a plain run may be so now.
  bool buffers_any_length = false;

  /// Whether buffer() would complete the request.
  [[nodiscard]] bool is_only_held(const Request& request) const;
  void buffer(Request& request);
  /// Marks those that the wait with this explanation is stuck on. False if there are none.
  bool mark_stuck(const Explanation& explain);
  void buffer_marked();

  void on_send(Send& send) override;
  void on_plan(Plan& plan) override;
  void on_match(Receive& receive, const Packet& first, const std::string& annotation) override;
  void on_cancel(Request& request) override;
  void on_remark(const std::string& words) override;
  void on_stuck_send(const Send& send, WaitReport& report) override;
  void on_stuck_plan(const Plan& plan, WaitReport& report) override;
  void on_wake() override { buffer_if_asked(); }
  void on_call(const Call& call) override;

 private:
  struct Held {
    Ref<Request> request;
    int number = 0;
    bool is_stuck = false;
  };

  /// Tells one collective from the others.
  using Label = std::pair<Context, int>;
  struct GateNews;

  /// Returns the ticket of the hold, or 0 if the request is left alone.
  std::uint64_t hold(Request& request);
  void mark(const Request& request, WaitReport& report);
  void on_receipt(std::uint64_t ticket, bool was_cancelled);
  void on_gate_news(const GateNews& news);
  void buffer_if_asked();

  std::uint64_t holds_ = 0;
  std::map<std::uint64_t, Held> held_;
  std::map<const Request*, std::uint64_t> tickets_;
  /// On a communicator's first rank: those that have entered each collective, with their tickets.
  std::map<Label, std::vector<std::pair<ProcessIndex, std::uint64_t>>> entered_;
  /// Those that were buffered after all and have had no receipt, with the launcher's trial.
  std::map<std::uint64_t, int> trials_;
  std::set<Site> spared_;
};

}  // namespace minimpi
