#include "tools/scheduler/late_data.hpp"

#include <map>
#include <ranges>

#include "collective/plan.hpp"
#include "finding/reporting.hpp"
#include "message/calls.hpp"
#include "tools/shared/call_buffers.hpp"

namespace minimpi {
namespace {

/// One piece of a call's buffers, from the start of its operation to the completion.
struct LateBuffer {
  Buffer buffer;
  Ref<Datatype> type;
  bool is_read;
  bool is_written;
  Origin origin;
  /// What writes it.
  Ref<Request> filler{};
  /// How many bytes are compared or hidden.
  Count bytes = 0;
  std::optional<std::size_t> sum{};
  /// While the result is in the buffer, what the program should see; else the result.
  std::string other{};
  bool is_hidden = false;
  bool is_over = false;
  /// A collective passes on what it has received, so each call needs its unfinished result back.
  /// A loop of tests would spend its time on that.
  int swaps_left = 32;

  [[nodiscard]] bool is_being_filled() const { return filler && filler->is_pending(); }

  [[nodiscard]] std::string contents() const {
    std::string data(bytes, '\0');
    buffer.pack(0, bytes, reinterpret_cast<std::byte*>(data.data()));
    return data;
  }

  void fill(const std::string& data) const {
    buffer.unpack(0, bytes, reinterpret_cast<const std::byte*>(data.data()));
  }

  [[nodiscard]] std::size_t take_sum() const {
    std::string data = contents();
    mark_defined(data.data(), data.size());
    return std::hash<std::string>{}(data);
  }

  void check() {
    if (sum && (is_hidden || !is_written) && sum != take_sum()) {
      sum.reset();
      report(
          FindingKind::buffer_changed, Severity::error,
          sentence("changed the buffer of ", call_at({job.process, origin.site}, origin.function),
                   ", while it was still in use"),
          "its data may leave as late as the wait or test that completes it");
    }
  }
};

using LateBuffers = std::vector<std::shared_ptr<LateBuffer>>;

bool has_parameter(const Call& call, Kind kind) {
  return std::ranges::count(call.traits().parameters(), kind, &Parameter::kind) > 0;
}

/// All but that of a receive, of which only a match tells how much is written.
std::vector<LateBuffer> buffers_of(const Call& call) {
  std::vector<LateBuffer> found;
  for (const BufferUse& use : call.traits().buffers()) {
    const UsedBuffer used = find_buffer(call, use);
    for (const Buffer& piece : used.pieces) {
      if (!used.is_written || !call.traits().receives) {
        found.push_back({piece, piece.type, used.is_read, used.is_written, call.origin()});
      }
    }
  }
  return found;
}

class LateData final : public Observer {
 public:
  explicit LateData(std::function<bool(bool)> is_late) : is_late_(std::move(is_late)) {}

  void on_call(const Call& call) override {
    if (call.traits().is_query) {
      return;
    }
    ++calls_under_way_;
    for (const auto& unfinished : std::exchange(hidden_unfinished_, {})) {
      unfinished->check();
      unfinished->fill(std::exchange(unfinished->other, unfinished->contents()));
      unfinished->is_hidden = false;
      visible_.push_back(unfinished);
    }
    if (has_parameter(call, Kind::file)) {
      begin_call(call);
    }
  }

  void on_plan(Plan& /*plan*/) override {
    if (Call::current().traits().is_collective) {
      begin_call(Call::current());
    }
  }

  void on_restart(Request& request) override {
    const Persistent* known = find_persistent(request);
    const bool receives = traits_of(request.origin.function).receives;
    if (known != nullptr && known->partition_items == 0 && is_arbitrated() && is_late_(receives)) {
      follow(&request, begin(known->buffers), &request);
    }
  }

  void on_receive(Receive& receive) override {
    const Channel channel = channel_of(receive.peer().context);
    Request& whole = receive.outermost();
    if (channel != Channel::messages && channel != Channel::partitions) {
      return;
    }
    // A partitioned one may begin in a later call than that which started it.
    if (whole.is_persistent ? open_.contains(&whole)
                            : traits_of(whole.origin.function).until != Until::call_returns &&
                                  is_arbitrated() && is_late_(true)) {
      const Buffer& room = receive.buffer();
      open_[&whole].push_back(std::make_shared<LateBuffer>(
          LateBuffer{room, room.type, false, true, whole.origin, &receive}));
    }
  }

  void on_match(Receive& receive, const Packet& first, const std::string& /*annotation*/) override {
    if (const auto found = open_.find(&receive.outermost()); found != open_.end()) {
      for (const auto& late : found->second) {
        if (late->filler.get() == &receive) {
          before_change(late, std::min(first.message_bytes(), late->buffer.bytes()));
        }
      }
    }
  }

  void on_partition(Request& request, int partition) override {
    const Persistent* known = find_persistent(request);
    if (request.is_complete()) {
      on_conclude(request);
    } else if (known != nullptr && known->partition_items > 0 && is_arbitrated() &&
               is_late_(false)) {
      std::vector<LateBuffer> part = known->buffers;
      const Count items = known->partition_items;
      part[0].buffer = part[0].buffer.items(partition * items, items);
      follow(&request, begin(part), &request);
    }
  }

  void on_return(const Call& call, int code) override {
    if (call.traits().is_query) {
      return;
    }
    --calls_under_way_;
    if (code == MPI_SUCCESS && !call.is_nested()) {
      keep_buffers(call);
    }
    if (const auto failed = starting_.extract(&call)) {
      std::ranges::for_each(failed.mapped(), [](const auto& late) { late->is_over = true; });
    }
    if (!call.is_nested() || calls_under_way_ == 0) {
      hide_results();
    }
  }

  void on_conclude(Request& request) override { end(&request, true); }
  void on_abandon(Request& request) override { end(&request, false); }

 private:
  struct Persistent {
    int handle;
    std::vector<LateBuffer> buffers;
    /// Of a partitioned send, whose partitions begin one by one.
    Count partition_items;
  };

  const Persistent* find_persistent(const Request& request) const {
    const auto found = persistent_.find(request.handle() % HandleTable::capacity);
    return found != persistent_.end() && found->second.handle == request.handle() ? &found->second
                                                                                  : nullptr;
  }

  /// Must come before the call writes any result. Accesses to windows have a way of their own.
  void begin_call(const Call& call) {
    const Until until = call.traits().until;
    if ((until == Until::request_completes || until == Until::split_ends) && is_arbitrated() &&
        !has_parameter(call, Kind::window) && !starting_.contains(&call)) {
      const std::vector<LateBuffer> buffers = buffers_of(call);
      starting_[&call] = !buffers.empty() && is_late_(false) ? begin(buffers) : LateBuffers{};
    }
  }

  LateBuffers begin(const std::vector<LateBuffer>& buffers) {
    LateBuffers begun;
    for (const LateBuffer& buffer : buffers) {
      const auto& late = begun.emplace_back(std::make_shared<LateBuffer>(buffer));
      late->bytes = buffer.buffer.bytes();
      // The checker compares the buffers that are only read itself.
      if (buffer.is_written || job.header->settings.check == CheckLevel::off) {
        late->sum = late->take_sum();
      }
      if (buffer.is_written) {
        before_change(late, late->bytes);
      }
    }
    return begun;
  }

  void follow(const void* completer, const LateBuffers& buffers, Request* filler) {
    LateBuffers& all = open_[completer];
    for (const auto& late : buffers) {
      late->filler = filler;
      all.push_back(late);
    }
  }

  /// Files the buffers of a call under whatever will start or complete them.
  void keep_buffers(const Call& call) {
    const Traits& traits = call.traits();
    const bool is_split = traits.until == Until::split_ends;
    const void* const file = is_split ? as_handle<const void*>(call.value(0)) : nullptr;
    Request* const request = request_made_by(call);
    if (request != nullptr) {
      persistent_.erase(request->handle() % HandleTable::capacity);  // Handles come again.
    }
    if (traits.buffer_count == 0) {
      return end(file, true);
    }
    if (traits.until == Until::restart_completes && request != nullptr) {
      const BufferUse& use = traits.buffers()[0];
      std::vector<LateBuffer> buffers = buffers_of(call);
      const bool has_partitions = use.partitions != no_position && !buffers.empty();
      persistent_[request->handle() % HandleTable::capacity] = {
          request->handle(), std::move(buffers), has_partitions ? call.value(use.count) : 0};
    }
    begin_call(call);
    if (const auto begun = starting_.extract(&call); begun && !begun.mapped().empty()) {
      follow(is_split ? file : request, begun.mapped(), request);
    }
  }

  void before_change(const std::shared_ptr<LateBuffer>& late, Count bytes) {
    late->bytes = bytes;
    late->other = late->contents();
    visible_.push_back(late);
  }

  void hide_results() {
    std::erase_if(visible_, [](const auto& late) { return late->is_over; });
    const auto due = std::ranges::stable_partition(visible_, [&](const auto& late) {
      return late->is_being_filled() && (calls_under_way_ > 0 || late->swaps_left == 0);
    });
    // In two passes and backwards, as several may share a buffer.
    std::vector<std::string> results;
    for (const auto& late : due) {
      results.push_back(late->contents());
    }
    for (const auto& late : due | std::views::reverse) {
      late->fill(std::exchange(late->other, std::move(results.back())));
      results.pop_back();
      late->is_hidden = true;
      if (late->is_being_filled()) {
        --late->swaps_left;
        hidden_unfinished_.push_back(late);
      }
    }
    visible_.erase(due.begin(), due.end());
  }

  void end(const void* completer, bool is_complete) {
    const auto ended = open_.extract(completer);
    for (const auto& late : ended ? ended.mapped() : LateBuffers{}) {
      if (is_complete) {
        late->check();
      }
      if (late->is_hidden) {
        late->fill(late->other);
      }
      late->is_over = true;
    }
  }

  std::function<bool(bool receives)> is_late_;
  /// By the request, or the file of a split collective.
  std::map<const void*, LateBuffers> open_;
  std::map<const Call*, LateBuffers> starting_;
  /// By index in the handle table, so that it grows no larger than that.
  std::map<int, Persistent> persistent_;
  /// The results that are in their buffers, and those that must be there again for the next call.
  LateBuffers visible_;
  LateBuffers hidden_unfinished_;
  /// Of all threads.
  int calls_under_way_ = 0;
};

}  // namespace

Observer& make_late_data(std::function<bool(bool receives)> is_late) {
  return *new LateData(std::move(is_late));
}

}  // namespace minimpi
