// Watches the buffers of transfers that are under way, and those of one call, for overlaps and
// changes.
#include <algorithm>
#include <map>
#include <memory>
#include <unordered_map>

#include "message/calls.hpp"
#include "tools/checker/checker.hpp"
#include "tools/checker/finding.hpp"
#include "tools/shared/call_buffers.hpp"

namespace minimpi {
namespace {

/// Both are in order.
bool have_overlap(std::span<const AddressRange> left, std::span<const AddressRange> right) {
  while (!left.empty() && !right.empty() && !left[0].overlaps(right[0])) {
    auto& earlier = left[0].end <= right[0].start ? left : right;
    earlier = earlier.subspan(1);
  }
  return !left.empty() && !right.empty();
}

void check_aliasing(const Call& call) {
  std::vector<AddressRange> sent;
  std::vector<AddressRange> received;
  for (const BufferUse& use : call.traits().buffers()) {
    const UsedBuffer buffer = find_buffer(call, use);
    for (const Buffer& piece : buffer.pieces) {
      std::ranges::copy(ranges_of(piece), std::back_inserter(buffer.is_written ? received : sent));
    }
  }
  std::ranges::sort(sent);
  std::ranges::sort(received);
  if (have_overlap(sent, received)) {
    report(FindingKind::buffer_overlap, Severity::error,
           sentence("passed ", CallMark::current(), " a send and a receive buffer that overlap"),
           call.traits().is_collective ? "use two buffers, or MPI_IN_PLACE"
                                       : "use two buffers, or MPI_Sendrecv_replace");
  }
}

class BufferChecker final : public Observer {
 public:
  void on_call(const Call& call) override {
    const Traits& traits = call.traits();
    if (traits.buffer_count > 1 && (traits.is_collective || traits.receives)) {
      check_aliasing(call);
    }
  }

  void on_send(Send& send) override {
    if (channel_of(send.peer().context) != Channel::messages) {
      return;
    }
    check_unclaimed(send, ranges_of(send.buffer()));
    if (!send.is_part() && traits_of(send.origin.function).until != Until::call_returns) {
      watched_[&send] = {&send, checksum_of(send.buffer()), {}, nullptr};
    }
  }

  void on_receive(Receive& receive) override {
    if (channel_of(receive.peer().context) != Channel::messages) {
      return;
    }
    std::vector<AddressRange> ranges = ranges_of(receive.buffer());
    if (std::ranges::adjacent_find(ranges, &AddressRange::overlaps) != ranges.end()) {
      report(FindingKind::buffer_overlap, Severity::error,
             sentence("called ", CallMark::of(receive.origin),
                      " with a datatype whose elements overlap"));
    } else if (const Watched* twin = find_twin(ranges)) {
      report(FindingKind::buffer_overlap, Severity::warning,
             sentence("gave ", CallMark::of(receive.origin), " the same buffer as ",
                      CallMark::of(twin->transfer->origin), ", which has not completed"));
      if (!receive.is_part()) {
        watched_[&receive] = {&receive, std::nullopt, {}, twin->first_arrival};
      }
    } else if (check_unclaimed(receive, ranges) && !receive.is_part()) {
      for (const AddressRange& range : ranges) {
        claims_[range.start] = {range.end, &receive};
      }
      watched_[&receive] = {&receive, std::nullopt, std::move(ranges), std::make_shared<Arrival>()};
    }
  }

  void on_match(Receive& receive, const Packet& /*first*/, const std::string& annotation) override {
    const auto found = watched_.find(&receive);
    const auto sent = find_in<SendFacts>(annotation);
    if (found == watched_.end() || !sent) {
      return;
    }
    Arrival& first = *found->second.first_arrival;
    const std::uint64_t checksum = sent->checksum;
    if (!first.checksum) {
      first = {checksum, receive.origin};
    } else if (first.checksum != checksum) {
      report(FindingKind::buffer_overlap, Severity::error,
             sentence("gave ", CallMark::of(receive.origin), " a buffer that overlaps that of ",
                      CallMark::of(first.origin), ", so one message overwrites the other"));
    }
  }

  void on_conclude(Request& request) override {
    const auto found = watched_.find(&request);
    if (found == watched_.end()) {
      return;
    }
    const Buffer& buffer = found->second.transfer->buffer();
    if (buffer.bytes() > 0 && is_on_dead_stack(buffer.dense())) {
      report(
          FindingKind::buffer_gone, Severity::error,
          sentence("gave ", CallMark::of(request.origin),
                   " a local variable of a function that returned before ", CallMark::current()));
    } else if (found->second.checksum && found->second.checksum != checksum_of(buffer)) {
      report(FindingKind::buffer_changed, Severity::error,
             sentence("changed the buffer of ", CallMark::of(request.origin), " before ",
                      CallMark::current(), " completed the send"));
    }
    on_abandon(request);
  }

  void on_abandon(Request& request) override {
    if (const auto entry = watched_.extract(&request)) {
      for (const AddressRange& range : entry.mapped().claimed) {
        claims_.erase(range.start);
      }
    }
  }

 private:
  struct Arrival {
    std::optional<std::uint64_t> checksum;
    Origin origin;
  };

  struct Watched {
    Ref<Transfer> transfer;
    std::optional<std::uint64_t> checksum;
    std::vector<AddressRange> claimed;
    /// Receives into the very same buffer share this. Only if their data differs is any lost.
    std::shared_ptr<Arrival> first_arrival;
  };

  struct Claimed {
    std::uintptr_t end;
    const Request* by;
  };

  [[nodiscard]] const Watched* find_twin(const std::vector<AddressRange>& ranges) const {
    const auto claim = ranges.empty() ? claims_.end() : claims_.find(ranges[0].start);
    const Watched* other = claim != claims_.end() ? &watched_.at(claim->second.by) : nullptr;
    return other != nullptr && other->claimed == ranges ? other : nullptr;
  }

  bool check_unclaimed(const Transfer& transfer, const std::vector<AddressRange>& ranges) {
    return std::ranges::all_of(ranges, [&](const AddressRange& range) {
      const auto before = std::make_reverse_iterator(claims_.lower_bound(range.end));
      if (before == claims_.rend() || before->second.end <= range.start) {
        return true;
      }
      report(FindingKind::buffer_overlap, Severity::error,
             sentence("gave ", CallMark::of(transfer.origin), " a buffer that overlaps that of ",
                      CallMark::of(before->second.by->origin), ", which has not completed"));
      return false;
    });
  }

  std::unordered_map<const Request*, Watched> watched_;
  /// The memory of pending receives, by its start.
  std::map<std::uintptr_t, Claimed> claims_;
};

}  // namespace

Observer& make_buffer_checker() {
  return *new BufferChecker;
}

}  // namespace minimpi
