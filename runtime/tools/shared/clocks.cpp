#include "tools/shared/clocks.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>

#include "tools/shared/unbuffered.hpp"
#include "tools/shared/words.hpp"

namespace minimpi {
namespace {

/// Further threads share strands. That hides some races between them, and invents none.
constexpr std::uint32_t strands_per_process = 64;

struct Strands {
  Strands() {
    for (std::uint32_t index = 0; index < strands_per_process; ++index) {
      latest[index] = {{number_of(job.process) * strands_per_process + index, 1},
                       std::make_shared<VectorClock>()};
    }
  }

  std::array<Instant, strands_per_process> latest;
  std::uint32_t threads = 0;
  /// A collective's messages are sent and received by whichever thread is in MPI, so they all go
  /// through this one clock.
  VectorClock heard;
};

Strands& strands() {
  static auto* const all = new Strands;
  return *all;
}

bool are_joined = false;
thread_local std::uint32_t own_index = 0;
thread_local int own_strand_depth = 0;
/// 0 outside a side strand.
thread_local std::uint32_t side_index = 0;

std::uint32_t next_index() {
  return 1 + strands().threads++ % (strands_per_process - 1);
}

Instant& latest() {
  if (are_joined || (own_strand_depth == 0 && side_index == 0)) {
    return strands().latest[0];
  }
  if (own_index == 0) {
    own_index = next_index();
  }
  return strands().latest[side_index != 0 ? side_index : own_index];
}

std::vector<Moment> clock_in(std::string_view words) {
  const std::string bytes = bytes_in(words, Topic::clock);
  std::vector<Moment> clock(bytes.size() / sizeof(Moment));
  bytes.copy(reinterpret_cast<char*>(clock.data()), bytes.size());
  if (!clock.empty()) {
    keeps_order = true;
  }
  return clock;
}

void post_clock(ProcessIndex process, PacketKind kind, const VectorClock& clock) {
  post_bytes(
      process, kind, Topic::clock,
      {reinterpret_cast<const char*>(clock.moments.data()), std::span(clock.moments).size_bytes()});
}

/// Goes ahead of a send that ends only after its receive has begun.
struct SynchronousSend {
  static constexpr Topic topic = Topic::synchronous_send;
};

class MessageOrder final : public Observer {
 public:
  /// These may leave messages to be sent later.
  void on_collective(Comm& /*comm*/, std::uint32_t /*number*/) override { tell_library(); }
  void on_restart(Request& /*request*/) override { tell_library(); }
  void on_partition(Request& /*request*/, int /*partition*/) override { tell_library(); }

  void on_send(Send& send) override {
    // The messages that serve a window's memory are no order that a program may rely on.
    if (!keeps_order || send.peer().comm->context() == context_of(FixedContext::bootstrap)) {
      return;
    }
    const std::scoped_lock lock(clock_mutex);
    VectorClock own;
    VectorClock& sent =
        channel_of(send.peer().context) == Channel::messages ? own : strands().heard;
    release_into(sent);
    post_clock(send.peer().process(), PacketKind::annotation, sent);
    if (mode_of(send) == SendMode::synchronous) {
      annotate(send.peer().process(), SynchronousSend{});
    }
  }

  void on_receive(Receive& receive) override {
    if (keeps_order && channel_of(receive.peer().context) == Channel::messages) {
      const std::scoped_lock lock(clock_mutex);
      release_into(receives_[&receive] = {});
    }
  }

  void on_match(Receive& receive, const Packet& first, const std::string& annotation) override {
    const std::scoped_lock lock(clock_mutex);
    const auto posted = receives_.extract(&receive);
    if (posted && find_in<SynchronousSend>(annotation)) {
      post_clock(first.sender, PacketKind::remark, posted.mapped());
    }
    const std::vector<Moment> clock = clock_in(annotation);
    const bool is_concluded_later = !receive.is_part() &&
                                    channel_of(receive.peer().context) == Channel::messages &&
                                    traits_of(receive.origin.function).until != Until::call_returns;
    if (!clock.empty()) {
      (is_concluded_later ? receives_[&receive] : strands().heard).merge(clock);
    }
  }

  void on_remark(const std::string& words) override {
    const std::scoped_lock lock(clock_mutex);
    strands().heard.merge(clock_in(words));
  }

  void on_conclude(Request& request) override {
    const std::scoped_lock lock(clock_mutex);
    if (const auto received = receives_.extract(&request)) {
      acquire(received.mapped().moments);
    }
    acquire_heard();
  }

  void on_abandon(Request& request) override { receives_.erase(&request); }

  void on_probed(const Message& message) override {
    const std::scoped_lock lock(clock_mutex);
    acquire(clock_in(message.annotation));
  }

  void on_return(const Call& call, int /*code*/) override {
    if (keeps_order && !call.traits().is_query) {
      const std::scoped_lock lock(clock_mutex);
      acquire_heard();
    }
  }

 private:
  static void tell_library() {
    if (keeps_order) {
      const std::scoped_lock lock(clock_mutex);
      release_into(strands().heard);
    }
  }

  /// Until a receive is matched, the clock at which it began. Then that of its message.
  std::unordered_map<const Request*, VectorClock> receives_;
};

}  // namespace

bool VectorClock::knows(Moment moment) const {
  const auto found = std::ranges::lower_bound(moments, moment.strand, {}, &Moment::strand);
  return found != moments.end() && (moments.back().strand == every_strand ||
                                    (found->strand == moment.strand && found->tick >= moment.tick));
}

void VectorClock::merge(std::span<const Moment> others) {
  auto ours = moments.begin();
  for (const Moment& other : others) {
    ours =
        std::find_if(ours, moments.end(), [&](Moment own) { return own.strand >= other.strand; });
    if (ours == moments.end() || ours->strand != other.strand) {
      ours = moments.insert(ours, other);
    }
    ours->tick = std::max(ours->tick, other.tick);
  }
}

Instant now() {
  return latest();
}

Moment tick() {
  ++latest().moment.tick;
  return latest().moment;
}

void release_into(VectorClock& clock) {
  const std::vector<Moment>& past = latest().past->moments;
  const auto first_private = std::ranges::find_if_not(past, VectorClock::is_public);
  clock.merge({past.begin(), first_private});
  clock.merge({std::find_if(first_private, past.end(), VectorClock::is_public), past.end()});
  clock.merge({&latest().moment, 1});
  tick();
}

void acquire(std::span<const Moment> clock) {
  Instant& own = latest();
  if (!std::ranges::all_of(clock, [&](Moment moment) { return own.follows(moment); })) {
    auto past = std::make_shared<VectorClock>(*own.past);
    past->merge(clock);
    own.past = std::move(past);
  }
}

void acquire_heard() {
  acquire(strands().heard.moments);
}

void enter_own_strand() {
  ++own_strand_depth;
}

void leave_own_strand() {
  --own_strand_depth;
}

void enter_side_strand() {
  VectorClock start;
  release_into(start);
  side_index = next_index();
  acquire(start.moments);
}

void leave_side_strand() {
  side_index = 0;
}

void join_strands() {
  if (std::exchange(are_joined, true) || !keeps_order) {
    return;
  }
  Strands& all = strands();
  for (const Instant& other :
       std::span(all.latest).first(std::min(all.threads + 1, strands_per_process))) {
    acquire(other.past->moments);
    acquire({&other.moment, 1});
  }
}

Observer& order_by_messages() {
  return *new MessageOrder;
}

}  // namespace minimpi
