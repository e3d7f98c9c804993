// Checks the buffers of each call, and follows them from there to their completion; see
// flights.hpp.
#include <algorithm>
#include <list>
#include <set>
#include <unordered_map>

#include "rma/calls.hpp"
#include "tools/checker/checker.hpp"
#include "tools/checker/flights.hpp"
#include "tools/checker/touches.hpp"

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

void check_overlaps(const Traits& traits, const std::vector<BufferSpan>& spans) {
  for (const BufferSpan& span : spans) {
    if (span.is_written &&
        std::ranges::adjacent_find(span.ranges, &AddressRange::overlaps) != span.ranges.end()) {
      report(FindingKind::buffer_overlap, Severity::error,
             sentence("called ", span.call, " with a receive buffer whose elements overlap"),
             "no datatype or displacement may name a byte twice");
    }
  }
  if (spans.size() == 2 && (traits.is_collective || traits.receives) &&
      have_overlap(spans[0].ranges, spans[1].ranges)) {
    report(FindingKind::buffer_overlap, Severity::error,
           sentence("passed ", spans[0].call, " a send and a receive buffer that overlap"),
           traits.is_collective ? "use two buffers, or MPI_IN_PLACE"
                                : "use two buffers, or MPI_Sendrecv_replace");
  }
}

/// The file of a split collective.
const void* file_of(const Call& call) {
  return as_handle<const void*>(call.value(0));
}

using Flights = std::list<Flight>;

class BufferChecker final : public Observer {
 public:
  void on_call(const Call& call) override {
    count_calls_in_mpi(1);
    if (call.traits().is_query) {
      return;
    }
    const std::scoped_lock lock(clock_mutex);
    for (Flight* flight : moving_) {
      // A report must not name a call that a layer makes.
      call.is_nested() || !flight->has_sum() ? flight->drop_sum() : flight->check(false);
    }
    if (call.is_nested()) {
      return;
    }
    if (const auto attached = attached_buffer(call)) {
      if (const auto overrun = find_overrun(attached->base, {&*attached, 1})) {
        report_overrun(call, call.traits().attached, *overrun);
      }
    }
    Current& current = current_[&call];
    for (const BufferUse& use : call.traits().buffers()) {
      add_buffer(call, use, current.spans);
    }
    check_overlaps(call.traits(), current.spans);
    if (call.traits().until != Until::restart_completes) {
      current.flights = begin(std::move(current.spans));
    }
  }

  void on_access(Window& window, const WindowAccess& access) override {
    if (const auto current = current_.find(&Call::current()); current != current_.end()) {
      current->second.target = {&window, access.rank};
    }
  }

  void on_return(const Call& call, int code) override {
    if (!call.is_nested() && !call.traits().is_query) {
      const std::scoped_lock lock(clock_mutex);
      if (auto current = current_.extract(&call); current && code == MPI_SUCCESS) {
        keep(call, current.mapped());
      }
      std::erase_if(moving_, sum_if_still);
    }
    count_calls_in_mpi(-1);
  }

  void on_restart(Request& request) override {
    const auto found = persistent_.find(request.handle() % HandleTable::capacity);
    if (found != persistent_.end() && found->second.handle == request.handle() &&
        found->second.partitions.empty()) {
      const std::scoped_lock lock(clock_mutex);
      follow(begin(found->second.spans), request);
    }
  }

  void on_partition(Request& request, int partition) override {
    const std::scoped_lock lock(clock_mutex);
    if (traits_of(request.origin.function).receives) {
      on_conclude(request);  // They all arrive together.
      return;
    }
    const auto found = persistent_.find(request.handle() % HandleTable::capacity);
    if (found != persistent_.end() && found->second.handle == request.handle() &&
        !found->second.partitions.empty()) {
      follow(begin({found->second.partitions[partition]}), request);
    }
  }

  void on_match(Receive& receive, const Packet& first, const std::string& annotation) override {
    const auto sent = find_in<SendFacts>(annotation);
    if (!sent || channel_of(receive.peer().context) == Channel::collectives) {
      return;
    }
    const std::scoped_lock lock(clock_mutex);
    if (has_short_receive_) {
      check_arrival(receive, first);
    }
    Flight* flight = Flight::note_match(receive, sent->checksum);
    if (flight != nullptr && flight->moved_by && !moving_.contains(flight)) {
      flight->check(false);
      moving_.insert(flight);
    }
  }

  void on_conclude(Request& request) override { end(by_request_.extract(&request), true); }
  void on_abandon(Request& request) override { end(by_request_.extract(&request), false); }

  void on_accesses_complete(Window& window, int rank, bool /*is_local*/) override {
    const bool is_all = rank == Window::all_ranks;
    auto next = by_target_.lower_bound({&window, is_all ? 0 : rank});
    while (next != by_target_.end() && next->first.first == &window &&
           (is_all || next->first.second == rank)) {
      for (const Request* request : next->second.requests) {
        // A flush completes an access that has a request too. The request may be another by now.
        const auto found = by_request_.find(request);
        if (found != by_request_.end() && request->scope() == &window) {
          end(by_request_.extract(found), true);
        }
      }
      end(std::move(next->second.flights), true);
      next = by_target_.erase(next);
    }
  }

 private:
  using Target = std::pair<const Window*, int>;

  struct Current {
    std::vector<BufferSpan> spans;
    Flights flights;
    Target target{};
  };

  struct Persistent {
    int handle;
    std::vector<BufferSpan> spans;
    /// Of a partitioned send, each of which is in flight once it is ready.
    std::vector<BufferSpan> partitions;
  };

  struct Epoch {
    Flights flights;
    std::set<const Request*> requests;
  };

  void add_buffer(const Call& call, const BufferUse& use, std::vector<BufferSpan>& spans) {
    const UsedBuffer buffer = find_buffer(call, use);
    if (auto overrun = find_overrun(as_handle<void*>(call.value(use.address)), buffer.pieces)) {
      report_overrun(call, use.address, *overrun);
      has_short_receive_ = true;
    } else if (AddressRanges ranges = ranges_of(buffer.pieces); !ranges.empty()) {
      spans.push_back({CallMark::current(), buffer.is_written, std::move(ranges)});
    }
  }

  static void check_arrival(const Receive& receive, const Packet& first) {
    const Buffer& room = receive.buffer();
    const Count items = first.message_bytes() / std::max<Count>(room.type->size(), 1);
    const Buffer filled = room.items(0, std::min(items, room.count));
    if (const auto overrun = find_overrun(room.base, {&filled, 1})) {
      end_with_overrun(sentence("would overrun the buffer of ", CallMark::of(receive.origin),
                                ": the message ", *overrun));
    }
  }

  static Flights begin(std::vector<BufferSpan> spans) {
    Flights begun;
    for (BufferSpan& span : spans) {
      if (!span.ranges.empty()) {
        begun.emplace_back(std::move(span));
      }
    }
    return begun;
  }

  /// Files the flights of a call under whatever will complete them.
  void keep(const Call& call, Current& current) {
    const Until until = call.traits().until;
    Request* const request = call.traits().buffer_count > 0 ? request_made_by(call) : nullptr;
    if (until == Until::call_returns) {
      end(std::move(current.flights), true);
    } else if (until == Until::restart_completes && request != nullptr) {
      persistent_[request->handle() % HandleTable::capacity] = {
          request->handle(), std::move(current.spans), partitions_of(call)};
    } else if (request != nullptr) {
      follow(std::move(current.flights), *request);
      if (current.target.first != nullptr) {
        by_target_[current.target].requests.insert(request);
      }
    } else if (until == Until::split_ends && call.traits().buffer_count == 0) {
      end(by_file_.extract(file_of(call)), true);
    } else if (!current.flights.empty() && (until == Until::split_ends || current.target.first)) {
      for (Flight& flight : current.flights) {  // These calls have done all their work.
        flight.call_under_way = nullptr;
        flight.take_sum();
      }
      Flights& kept =
          until == Until::split_ends ? by_file_[file_of(call)] : by_target_[current.target].flights;
      kept.splice(kept.end(), current.flights);
    }
  }

  static std::vector<BufferSpan> partitions_of(const Call& call) {
    const BufferUse& use = call.traits().buffers()[0];
    std::vector<BufferSpan> partitions;
    if (use.partitions == no_position || call.traits().receives) {
      return partitions;
    }
    for (const Buffer& whole : find_buffer(call, use).pieces) {
      for (Count index = 0; index < call.value(use.partitions); ++index) {
        const Buffer part = whole.items(index * call.value(use.count), call.value(use.count));
        partitions.push_back({CallMark::current(), false, ranges_of(part, part.bytes())});
      }
    }
    return partitions;
  }

  void follow(Flights flights, Request& request) {
    // A receive's buffer is still until it is matched. A collective may write in any call.
    const auto* receive = dynamic_cast<const Receive*>(&request);
    const bool is_still = receive != nullptr && !receive->is_arriving();
    constexpr int sums_while_moving = 16;  // A loop of tests would spend its time on them.
    for (Flight& flight : flights) {
      flight.call_under_way = nullptr;
      if (flight.span.is_written) {
        flight.moved_by = &request;
        flight.sums_left =
            receive != nullptr || job.record->is_thread_multiple ? 0 : sums_while_moving;
      }
      if (flight.span.is_written && !is_still) {
        moving_.insert(&flight);
      } else {
        flight.take_sum();
      }
    }
    Flights& kept = by_request_[&request];
    kept.splice(kept.end(), flights);
  }

  /// Returns whether MPI has written all that it will.
  static bool sum_if_still(Flight* flight) {
    const bool is_filled = !flight->moved_by->is_pending();
    if (is_filled || flight->sums_left > 0) {
      --flight->sums_left;
      flight->take_sum();
    }
    return is_filled;
  }

  void end(Flights flights, bool is_complete) {
    const std::scoped_lock lock(clock_mutex);
    for (; !flights.empty(); flights.pop_front()) {
      moving_.erase(&flights.front());
      if (is_complete) {
        flights.front().land();
      }
    }
  }

  void end(std::unordered_map<const void*, Flights>::node_type entry, bool is_complete) {
    if (entry) {
      end(std::move(entry.mapped()), is_complete);
    }
  }

  /// One for each thread that is in MPI.
  std::unordered_map<const Call*, Current> current_;
  std::unordered_map<const void*, Flights> by_request_;
  std::unordered_map<const void*, Flights> by_file_;
  std::map<Target, Epoch> by_target_;
  /// By index in the handle table, so that it grows no larger than that.
  std::unordered_map<int, Persistent> persistent_;
  /// The buffers that MPI may be writing. Their sums hold only between two calls.
  std::set<Flight*> moving_;
  bool has_short_receive_ = false;
};

}  // namespace

Observer& make_buffer_checker() {
  return *new BufferChecker;
}

}  // namespace minimpi
