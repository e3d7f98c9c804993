// Compares each message with its receive, and keeps programs from relying on buffering.
#include "message/calls.hpp"
#include "tools/checker/checker.hpp"
#include "tools/checker/finding.hpp"
#include "tools/shared/unbuffered.hpp"

namespace minimpi {
namespace {

class MessageChecker final : public Observer {
 public:
  void on_call(const Call& call) override {
    // A ready send that is still in the inbox came too early as well.
    const bool may_receive = !call.is_nested() && call.traits().receives;
    for (std::uint64_t steps = 0; may_receive && steps < inbox_slots && transport->advance();) {
      ++steps;
    }
  }

  void on_send(Send& send) override {
    if (channel_of(send.peer().context) == Channel::internal) {
      return;
    }
    const bool is_programs = channel_of(send.peer().context) == Channel::messages;
    const SendFacts facts{CallMark::of(send.origin), mode_of(send) == SendMode::ready,
                          is_programs ? checksum_of(send.buffer()) : 0,
                          TypeSignature::of(send.buffer())};
    annotate(send.peer().process(), facts);
  }

  void on_receive(Receive& receive) override {
    const auto* early = static_cast<Message*>(transport->messages.find(receive.peer().incoming()));
    if (early != nullptr && !receive.probed) {
      if (const auto sent = find_in<SendFacts>(early->annotation); sent && sent->is_ready_send) {
        report(FindingKind::early_ready_send, Severity::error,
               sentence("called ", CallMark::of(receive.origin), " only after the ", sent->call,
                        " of ", named_rank(sent->call.process)),
               ready_send_rule);
      }
    }
  }

  void on_match(Receive& receive, const Packet& first, const std::string& annotation) override {
    const auto facts = find_in<SendFacts>(annotation);
    if (!facts) {
      return;
    }
    const SendFacts& sent = *facts;
    const Buffer& room = receive.buffer();
    const bool is_exact = channel_of(receive.peer().context) != Channel::messages;
    // A message that is too long is an error without us.
    const bool is_wrong_length = is_exact && first.message_bytes() < room.bytes();
    if (is_wrong_length || (first.message_bytes() <= room.bytes() && !sent.signature.fits(room))) {
      report(FindingKind::type_mismatch, Severity::error,
             sentence("expects ", TypeSignature::of(room), " in ", CallMark::of(receive.origin),
                      ", but ", named_rank(sent.call.process), " sent ", sent.signature, " in ",
                      sent.call),
             is_exact ? "both sides must name the same types and the same amount"
                      : "both sides must name the same types");
    }
  }

  /// The senders are still there, so that their lines can be found. A session may yet receive.
  void on_finalize() override {
    report_unreceived([](const Queued& entry) { return !is_for_session(entry); });
    is_world_over_ = true;
  }

  void on_stop() override {
    report_unreceived(
        [&](const Queued& entry) { return !is_world_over_ || is_for_session(entry); });
  }

 private:
  static bool is_for_session(const Queued& entry) {
    const Comm* comm = find_comm(entry.envelope.context());
    return comm != nullptr && comm->group().session() != nullptr;
  }

  template <class Test>
  static void report_unreceived(Test is_lost) {
    transport->messages.for_each([&](const Queued& entry) {
      if (channel_of(entry.envelope.context()) == Channel::messages && is_lost(entry)) {
        report(FindingKind::unreceived, Severity::error,
               sentence("never received a message: ",
                        describe_unreceived(static_cast<const Message&>(entry))));
      }
    });
  }

  bool is_world_over_ = false;
};

}  // namespace

Observer& make_message_checker() {
  return *new MessageChecker;
}

}  // namespace minimpi
