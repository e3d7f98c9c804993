#include "tools/debugger/queues.hpp"

#include <list>

#include "base/encoding.hpp"
#include "message/calls.hpp"
#include "segment/policy.hpp"

namespace minimpi {
namespace {

constexpr std::size_t most_listed = 10;

class QueueLister final : public Observer {
 public:
  void on_call(const Call& call) override {
    if (!call.is_nested() && !call.traits().is_query) {
      job.record->queues.is_in_call = true;
    }
  }

  void on_return(const Call& call, int /*code*/) override {
    if (call.is_nested() || call.traits().is_query) {
      return;
    }
    // What lies in the inbox should be listed too. Under a seed, taking it would change the replay.
    for (std::uint64_t steps = 0; policy.runs_beside_others && steps < inbox_slots &&
                                  job.record->phase == Phase::running && transport->advance();) {
      ++steps;
    }
    publish();
    job.record->queues.is_in_call = false;
  }

  void on_wait() override { publish(); }
  void on_sleep(const Explanation& /*explain*/) override { publish(); }
  void on_send(Send& send) override { add(send); }
  void on_receive(Receive& receive) override { add(receive); }

 private:
  void add(Transfer& transfer) {
    if (channel_of(transfer.peer().context) == Channel::messages &&
        members_.insert(&transfer).second) {
      transfers_.emplace_back(&transfer);
    }
  }

  void publish() {
    Queues queues;
    std::size_t listed = 0;
    // Only the start of a long list is looked at, so the count of the rest may be too high.
    for (auto next = transfers_.begin(); next != transfers_.end() && listed < 2 * most_listed;) {
      const Transfer& transfer = **next;
      if (!transfer.is_pending()) {
        members_.erase(&transfer);
        next = transfers_.erase(next);
        continue;
      }
      (dynamic_cast<const Send*>(&transfer) != nullptr ? queues.sends : queues.receives)
          .push_back({transfer.origin.function,
                      {job.process, transfer.origin.site},
                      transfer.shown_arguments()});
      ++listed;
      ++next;
    }
    queues.left_out = transfers_.size() - listed;
    transport->messages.for_each([&](const Queued& entry) {
      if (channel_of(entry.envelope.context()) != Channel::messages) {
        return;
      }
      if (const auto& message = static_cast<const Message&>(entry);
          queues.messages.size() < most_listed) {
        queues.messages.push_back(sentence(describe_unreceived(message, true), ", of ",
                                           counted(message.packet.message_bytes(), "byte")));
      } else {
        ++queues.left_out;
      }
    });
    job.record->queues.encoded.assign(encode(queues));
  }

  /// Oldest first.
  std::list<Ref<Transfer>> transfers_;
  std::set<const Transfer*> members_;
};

}  // namespace

Observer& make_queue_lister() {
  return *new QueueLister;
}

}  // namespace minimpi
