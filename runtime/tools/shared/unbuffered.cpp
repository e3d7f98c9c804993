#include "tools/shared/unbuffered.hpp"

#include <map>
#include <set>

#include "message/wait_report.hpp"
#include "segment/bell.hpp"
#include "segment/errand.hpp"
#include "tools/shared/words.hpp"

namespace minimpi {
namespace {

struct HeldSend {
  static constexpr Topic topic = Topic::held_send;
  enum class News : std::uint8_t { is_held, was_matched, cancel, was_cancelled };

  News news;
  ProcessIndex sender;
  std::uint64_t number;
};

class UnbufferedSends final : public Observer {
 public:
  [[nodiscard]] bool is_spared(const Send& send) const {
    return spared_.contains(send.origin.site);
  }

  void hold(Send& send) {
    send.is_held = true;
    held_[++sends_] = {&send};
    numbers_[&send] = sends_;
    annotate(send.peer().process(), HeldSend{HeldSend::News::is_held, job.process, sends_});
  }

  void on_match(Receive& /*receive*/, const Packet& first, const std::string& annotation) override {
    if (auto held = find_in<HeldSend>(annotation)) {
      held->news = HeldSend::News::was_matched;
      remark(first.sender, *held);
    }
  }

  void on_cancel(Send& send) override {
    if (const auto found = numbers_.find(&send); found != numbers_.end()) {
      remark(send.peer().process(), HeldSend{HeldSend::News::cancel, job.process, found->second});
    }
  }

  void on_remark(const std::string& words) override {
    const auto news = find_in<HeldSend>(words);
    if (!news) {
      return;
    }
    if (news->news == HeldSend::News::cancel) {
      drop_if_waiting(*news);
    } else if (const auto held = held_.extract(news->number)) {
      held.mapped().send->status.is_cancelled = news->news == HeldSend::News::was_cancelled;
      let_go(*held.mapped().send);
    } else if (const auto tried = trials_.extract(news->number)) {
      run_errand(Errand::Kind::buffering_helped, tried.mapped(), "");
    }
  }

  void on_stuck_send(const Send& send, WaitReport& report) override {
    if (mode_of(send) == SendMode::ready) {
      report.hint(sentence(ready_send_rule));
    } else if (const auto found = numbers_.find(&send); found != numbers_.end()) {
      held_.at(found->second).is_stuck = true;
      report.would_buffer(send.origin);
    }
  }

  void on_wake() override { buffer_if_asked(); }
  void on_call(const Call& call) override {
    if (call.traits().polls) {
      buffer_if_asked();
    }
  }

 private:
  struct Held {
    Ref<Send> send;
    bool is_stuck = false;
  };

  void let_go(Send& send) {
    numbers_.erase(&send);
    send.let_go();
  }

  static void drop_if_waiting(HeldSend news) {
    Message* sought = nullptr;
    transport->messages.for_each([&](Queued& entry) {
      const auto held = find_in<HeldSend>(static_cast<Message&>(entry).annotation);
      if (held && held->sender == news.sender && held->number == news.number) {
        sought = &static_cast<Message&>(entry);
      }
    });
    if (const Ref<Message> dropped{sought, false}) {
      transport->remove_waiting(*dropped);
      news.news = HeldSend::News::was_cancelled;
      remark(news.sender, news);
    }
  }

  void buffer_if_asked() {
    const int trial =
        job.record->buffering_trial != 0 ? job.record->buffering_trial.exchange(0) : 0;
    if (trial == 0) {
      return;
    }
    // The launcher wakes only one, so that a seed still decides who runs next.
    for (int home = 0; home < job.header->homes; ++home) {
      if (job.home(home).record->buffering_trial != 0) {
        ring(job.home(home).mailbox->bell);
      }
    }
    for (const auto& [number, held] : std::map(held_)) {
      if (held.is_stuck) {
        // Finding each deadlock takes the launcher a while, and a loop would have thousands.
        spared_.insert(held.send->origin.site);
        trials_[number] = trial;
        held_.erase(number);
        let_go(*held.send);
      }
    }
  }

  std::uint64_t sends_ = 0;
  std::map<std::uint64_t, Held> held_;
  std::map<const Send*, std::uint64_t> numbers_;
  /// Sends that were buffered after all and are not yet received, with the launcher's trial.
  std::map<std::uint64_t, int> trials_;
  std::set<Site> spared_;
};

UnbufferedSends& holder() {
  static auto* const only = new UnbufferedSends;
  return *only;
}

}  // namespace

bool may_go_unbuffered(const Send& send) {
  // A barrier has no data, and waits for the others anyway.
  return !job.header->settings.keeps_buffering && !send.is_synchronous && !send.is_held &&
         send.buffer().bytes() <= eager_limit && mode_of(send) != SendMode::buffered &&
         channel_of(send.peer().context) != Channel::internal &&
         traits_of(send.origin.function).buffer_count > 0 && !holder().is_spared(send);
}

void keep_unbuffered(Send& send) {
  if (mode_of(send) == SendMode::ready) {
    send.is_synchronous = true;  // Buffering is no cure for one that has no receive.
  } else {
    holder().hold(send);
  }
}

Observer& unbuffered_sends() {
  return holder();
}

}  // namespace minimpi
