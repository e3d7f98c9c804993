#include "tools/scheduler/late_data.hpp"

#include <map>
#include <ranges>

#include "collective/plan.hpp"
#include "message/calls.hpp"
#include "rma/calls.hpp"
#include "tools/shared/call_buffers.hpp"

namespace minimpi {
namespace {

class LateData final : public Observer {
 public:
  void on_receive(Receive& receive) override {
    const Channel channel = channel_of(receive.peer().context);
    Request& whole = receive.outermost();
    if ((channel == Channel::messages || channel == Channel::partitions) && is_arbitrated() &&
        traits_of(whole.origin.function).until != Until::call_returns &&
        arbiter->moves_data_late()) {
      results_.emplace(Key{&whole, 0},
                       Result{&whole, &receive, receive.buffer(), receive.buffer().type});
    }
  }

  /// A collective may pass on what it has received, so its result is hidden only once it is whole.
  void on_plan(Plan& plan) override {
    const Call& call = Call::current();
    if (!call.traits().is_collective || call.traits().until != Until::request_completes ||
        !is_arbitrated()) {
      return;
    }
    Request& whole = plan.outermost();
    for (const BufferUse& use : call.traits().buffers()) {
      const UsedBuffer used = find_buffer(call, use);
      for (const Buffer& piece : used.pieces) {
        if (used.is_written && arbiter->moves_data_late()) {
          before_change(results_.emplace(Key{&whole, 0}, Result{&whole, &whole, piece, piece.type}),
                        piece.bytes());
        }
      }
    }
  }

  void on_match(Receive& receive, const Packet& first, const std::string& /*annotation*/) override {
    const auto found = results_.find({&receive.outermost(), 0});
    if (found != results_.end() && found->second.filler.get() == &receive) {
      before_change(found, first.message_bytes());
    }
  }

  void on_access(Window& window, const WindowAccess& access) override {
    if (access.returned.type != nullptr && Call::current().traits().until == Until::epoch_ends &&
        is_arbitrated() && arbiter->moves_data_late()) {
      before_change(
          results_.emplace(Key{&window, access.rank},
                           Result{&window, nullptr, access.returned, access.returned.type}),
          access.target.bytes());
    }
  }

  void on_return(const Call& call, int /*code*/) override {
    if (call.is_nested()) {
      return;
    }
    const auto arrived = std::ranges::stable_partition(changing_, [](Results::iterator entry) {
      return entry->second.filler && entry->second.filler->is_pending();
    });
    // In two passes and backwards, as several may share a buffer.
    for (const auto entry : arrived) {
      entry->second.aside = bytes_of(entry->second);
    }
    for (const auto entry : arrived | std::views::reverse) {
      entry->second.buffer.unpack(0, entry->second.bytes, entry->second.before->data());
      entry->second.before.reset();
    }
    changing_.erase(arrived.begin(), arrived.end());
  }

  void on_conclude(Request& request) override { deliver({&request, 0}, {&request, 0}); }
  void on_partition(Request& request, int /*partition*/) override {
    if (request.is_complete()) {
      on_conclude(request);
    }
  }
  void on_abandon(Request& request) override { on_conclude(request); }
  void on_accesses_complete(Window& window, int rank, bool /*is_local*/) override {
    const bool is_all = rank == Window::all_ranks;
    deliver({&window, is_all ? 0 : rank}, {&window, is_all ? INT_MAX : rank});
  }

 private:
  /// A request, or a window and a target.
  using Key = std::pair<const Object*, int>;

  using Bytes = std::vector<std::byte>;

  struct Result {
    Ref<Object> owner;
    Ref<Request> filler;
    Buffer buffer;
    Ref<Datatype> type;
    Count bytes = 0;
    std::optional<Bytes> before{};
    std::optional<Bytes> aside{};
  };

  using Results = std::multimap<Key, Result>;

  static Bytes bytes_of(const Result& result) {
    Bytes bytes(result.bytes);
    result.buffer.pack(0, result.bytes, bytes.data());
    return bytes;
  }

  void before_change(Results::iterator entry, Count bytes) {
    entry->second.bytes = std::min(bytes, entry->second.buffer.bytes());
    entry->second.before = bytes_of(entry->second);
    changing_.push_back(entry);
  }

  void deliver(const Key& first, const Key& last) {
    for (auto entry = results_.lower_bound(first); entry != results_.end() && entry->first <= last;
         entry = results_.erase(entry)) {
      if (const std::optional<Bytes>& aside = entry->second.aside) {
        entry->second.buffer.unpack(0, entry->second.bytes, aside->data());
      } else if (entry->second.before) {
        std::erase(changing_, entry);
      }
    }
  }

  Results results_;
  /// Those whose buffers are being written.
  std::vector<Results::iterator> changing_;
};

}  // namespace

Observer& make_late_data() {
  return *new LateData;
}

}  // namespace minimpi
