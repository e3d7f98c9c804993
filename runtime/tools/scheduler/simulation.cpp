#include "tools/scheduler/simulation.hpp"

#include <sys/resource.h>

#include <bit>
#include <map>

#include "collective/plan.hpp"
#include "message/send.hpp"
#include "rma/calls.hpp"
#include "tools/scheduler/turns.hpp"
#include "tools/shared/call_buffers.hpp"
#include "tools/shared/words.hpp"

namespace minimpi {
namespace {

using Time = std::int64_t;

/// What a test or a probe costs when it finds nothing.
constexpr Time poll_cost = 30;

struct Stamp {
  static constexpr Topic topic = Topic::simulated_time;

  /// When the data is there; or, of a send that waits for its receive, the offer.
  Time time;
  /// Such a send. It learns in a remark when it ends.
  Send* waiter;
};

struct Notes : RequestNotes {
  Time done = 0;
  /// Of a collective: what it costs once its last rank has entered.
  Time cost = 0;
};

const Link& link_to(ProcessIndex other) {
  const JobSettings& settings = job.header->settings;
  return node_of(other) == node_of(job.process) ? settings.within_node : settings.between_nodes;
}

Time time_for(Count bytes, const Link& link) {
  return static_cast<Time>(static_cast<double>(bytes) / link.bytes_a_nanosecond);
}

Time read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

long sleeps_so_far() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

/// Measures the program's own time between two MPI calls.
class Stopwatch {
 public:
  Stopwatch() {
    // Reading the clocks takes time, which the program does not spend.
    std::array<Time, 15> busy{};
    std::array<Time, 15> passed{};
    for (std::size_t trial = 0; trial < busy.size(); ++trial) {
      start();
      std::tie(passed[trial], busy[trial]) = read();
    }
    std::ranges::sort(busy);
    std::ranges::sort(passed);
    processor_bias_ = busy[busy.size() / 2];
    wall_bias_ = passed[passed.size() / 2];
  }

  void start() {
    earlier_sleeps_ = std::exchange(sleeps_, sleeps_so_far());
    processor_ = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    wall_ = read_clock(CLOCK_MONOTONIC);
  }

  /// Whether the process slept between the latest two starts.
  [[nodiscard]] bool follows_sleep() const { return sleeps_ != earlier_sleeps_; }

  /// Processor time, unless the program has slept or waited for a file. That takes as long
  /// anywhere.
  [[nodiscard]] Time elapsed() const {
    constexpr Time shortest_sleep = 50'000;
    // The processor's clock takes a system call, whose cost varies by more than a short stretch
    // lasts when another process has just used the core. The wall's takes none.
    constexpr Time short_stretch = 20'000;
    const auto [passed, busy] = read();
    if (passed > busy + shortest_sleep && sleeps_so_far() != sleeps_) {
      return passed;
    }
    return busy < short_stretch ? std::min(busy, passed) : busy;
  }

 private:
  /// The time that has passed, and the processor's.
  [[nodiscard]] std::pair<Time, Time> read() const {
    const Time passed = read_clock(CLOCK_MONOTONIC) - wall_ - wall_bias_;
    const Time busy = read_clock(CLOCK_PROCESS_CPUTIME_ID) - processor_ - processor_bias_;
    return {std::max<Time>(passed, 0), std::max<Time>(busy, 0)};
  }

  Time processor_bias_ = 0;
  Time wall_bias_ = 0;
  Time processor_ = 0;
  Time wall_ = 0;
  long sleeps_ = 0;
  long earlier_sleeps_ = 0;
};

/// The rounds of a tree, and the time for this rank's data. A reduction moves its data twice.
Time cost_of_collective(const Call& call, const Comm& comm) {
  const std::vector<ProcessIndex>& members = comm.group().processes();
  const Link& link =
      link_to(node_of(members.front()) != node_of(job.process) ? members.front() : members.back());
  Count bytes = 0;
  for (const BufferUse& use :
       call.traits().is_collective ? call.traits().buffers() : std::span<const BufferUse>()) {
    Count sum = 0;
    for (const Buffer& piece : find_buffer(call, use).pieces) {
      sum += piece.bytes();
    }
    bytes = std::max(bytes, sum);
  }
  const bool reduces =
      std::ranges::count(call.traits().parameters(), Kind::op, &Parameter::kind) > 0;
  const auto rounds = static_cast<double>(std::bit_width(members.size() - 1));
  return members.size() > 1
             ? static_cast<Time>(rounds * link.latency) + time_for(bytes * (reduces ? 2 : 1), link)
             : 0;
}

bool is_timed(const Call& call) {
  return !call.is_nested() && !call.traits().is_query;
}

/// The model has no files, and no work on a rank's own data, such as packing it.
bool takes_real_time(const Traits& traits) {
  const auto has = [&](Kind kind) {
    return std::ranges::count(traits.parameters(), kind, &Parameter::kind) > 0;
  };
  const bool is_local = traits.buffer_count > 0 && !traits.receives &&
                        traits.send_mode == SendMode::none && !has(Kind::window);
  return !traits.is_collective && (has(Kind::file) || is_local);
}

class Timekeeper final : public Observer {
 public:
  /// As the program would read it now.
  Time time() {
    return is_running_ ? latest_ = std::max(latest_, now_ + stopwatch_.elapsed()) : now_;
  }

  void resume() {
    stopwatch_.start();
    is_running_ = true;
  }

  void advance_to(Time time) {
    if (time > now_) {
      now_ = time;
      std::atomic<Time>& latest = job.header->tools.simulated_until;
      latest = std::max(latest.load(), now_);
    }
  }

  /// For time that the program spends waiting, even if this process did not have to.
  void wait_until(Time time) {
    if (time > now_) {
      advance_to(time);
      notify(&Observer::on_wait);
    }
  }

  /// A loop that does nothing but poll takes ever longer steps, or a second would take millions.
  /// They end at the latest real work of any process, so that two such loops do not drive each
  /// other.
  void fail_poll(std::optional<Time> possible_at) {
    constexpr int steps_to_double = 32;
    idle_since_ = has_only_looped() && idle_until_ + own_time_ == now_ ? idle_since_ : now_;
    const Time stride = now_ + (now_ - idle_since_) / steps_to_double;
    advance_to(std::max(now_ + poll_cost,
                        std::min(stride, possible_at.value_or(schedule().worked_until))));
    idle_until_ = now_;
  }

  void on_call(const Call& call) override {
    if (is_timed(call) && is_running_) {
      const Time before = now_;
      advance_to(time());
      own_time_ = now_ - before;
      if (!call.traits().polls || !has_only_looped()) {
        schedule().worked_until = std::max(schedule().worked_until, now_);
      }
      is_running_ = takes_real_time(call.traits());
      if (is_running_) {
        stopwatch_.start();
      }
    }
  }

  void on_return(const Call& call, int code) override {
    if (const auto done = std::exchange(access_done_here_, std::nullopt);
        done && code == MPI_SUCCESS) {
      if (Request* request = request_made_by(call)) {
        notes_of(*request).done = *done;
      }
    }
    if (is_timed(call)) {
      advance_to(time());
      is_running_ = false;
    }
  }

  void on_collective(Comm& comm, std::uint32_t /*number*/) override {
    costs_[Call::current().site()] = cost_of_collective(Call::current(), comm);
  }

  void on_plan(Plan& plan) override {
    // A persistent one starts long after the call that gave its arguments.
    notes_of(plan).cost = costs_[plan.origin.site];
  }

  void on_send(Send& send) override {
    const Channel channel = channel_of(send.peer().context);
    Notes& notes = notes_of(send);
    const ProcessIndex receiver = send.peer().process();
    if (channel == Channel::collectives) {
      // These only carry the latest time at which a rank has entered.
      return annotate(receiver, Stamp{notes.done, nullptr});
    }
    if (channel == Channel::internal && send.buffer().bytes() > 0) {
      return;
    }
    const Link& link = link_to(receiver);
    const bool waits = send.is_synchronous || send.buffer().bytes() > eager_limit;
    advance_to(now_ + static_cast<Time>(link.overhead));
    // The data of one process's messages leaves one after the other.
    sending_until_ =
        std::max(sending_until_, now_) + (waits ? 0 : time_for(send.buffer().bytes(), link));
    notes.done = std::max(notes.done, sending_until_);
    annotate(receiver, Stamp{sending_until_ + static_cast<Time>(link.latency - 2 * link.overhead),
                             waits ? &send : nullptr});
  }

  void on_receive(Receive& receive) override { notes_of(receive); }
  void on_probed(const Message& message) override { wait_until(arrival_time(message)); }

  void on_match(Receive& receive, const Packet& first, const std::string& annotation) override {
    const auto stamp = find_in<Stamp>(annotation);
    if (!stamp) {
      return;
    }
    Notes& notes = notes_of(receive);
    notes.done = std::max(notes.done, stamp->time);
    if (channel_of(receive.peer().context) == Channel::collectives) {
      return;
    }
    const Link& link = link_to(first.sender);
    if (stamp->waiter != nullptr) {
      notes.done += static_cast<Time>(link.latency) + time_for(first.message_bytes(), link);
      remark(first.sender, Stamp{notes.done, stamp->waiter});
    }
    notes.cost = static_cast<Time>(link.overhead);
  }

  void on_remark(const std::string& words) override {
    if (const auto end = find_in<Stamp>(words)) {
      Notes& notes = notes_of(*end->waiter);
      notes.done = std::max(notes.done, end->time);
    }
  }

  void on_conclude(Request& request) override {
    wait_until(completion_time(request));
    request.notes.reset();
  }

  void on_partition(Request& request, int /*partition*/) override {
    if (request.is_complete()) {
      on_conclude(request);
    }
  }

  void on_access(Window& window, const WindowAccess& access) override {
    const Link& link = link_to(window.comm->process_of(access.rank));
    advance_to(now_ + static_cast<Time>(link.overhead));
    sending_until_ = std::max(sending_until_, now_) + time_for(access.target.bytes(), link);
    Time& done = accesses_done_[&window];
    const Time answered = sending_until_ + static_cast<Time>(2 * link.latency);
    done = std::max(done, answered);
    const bool fetches = std::ranges::count(Call::current().traits().buffers(),
                                            BufferUse::Access::written, &BufferUse::access) > 0;
    access_done_here_ = fetches ? answered : sending_until_;
  }

  void on_accesses_complete(Window& window, int /*rank*/, bool /*is_local*/) override {
    if (const auto done = accesses_done_.extract(&window)) {
      advance_to(done.mapped());
    }
  }

 private:
  /// Since its latest call. Even an empty loop is slow when another process has just had the core.
  [[nodiscard]] bool has_only_looped() const {
    return own_time_ < (stopwatch_.follows_sleep() ? 3000 : 300);
  }

  Notes& notes_of(Request& request) {
    Request& whole = request.outermost();
    if (!whole.notes) {
      whole.notes = std::make_unique<Notes>();
      static_cast<Notes&>(*whole.notes).done = now_;
    }
    return static_cast<Notes&>(*whole.notes);
  }

  Stopwatch stopwatch_;
  /// Whether the program runs, and not an MPI call.
  bool is_running_ = false;
  /// As of the latest call. A spawned process starts when the job has got this far.
  Time now_ = job.record->world_start > 0 ? job.header->tools.simulated_until.load() : 0;
  Time latest_ = 0;
  /// Between the latest two calls.
  Time own_time_ = 0;
  Time sending_until_ = 0;
  Time idle_since_ = 0;
  Time idle_until_ = 0;
  /// Of the latest collective from each site.
  std::map<Site, Time> costs_;
  std::map<const Window*, Time> accesses_done_;
  /// When the current call's access is done with its buffers, which completes its request.
  std::optional<Time> access_done_here_;
};

Timekeeper* timekeeper = nullptr;

class ClockStarter final : public Observer {
 public:
  void on_start() override { timekeeper->resume(); }
  void on_stopped() override { timekeeper->resume(); }
  void on_return(const Call& call, int /*code*/) override {
    if (is_timed(call)) {
      timekeeper->resume();
    }
  }
};

struct Unlocks {
  Time any;
  Time exclusive;
};

/// Two locks seldom share an entry.
Unlocks& unlocks_of(const SharedAction& lock) {
  static auto& all = shared_state<std::array<Unlocks, 65536>>(Sharer::unlocks);
  return all[(scramble(lock.resource) + lock.rank) % all.size()];
}

class Simulation final : public Strategy {
 public:
  Simulation() { always_buffers = true; }

  int pick(Choice& choice, const Options& options, bool /*may_fail*/) override {
    const auto first = std::ranges::min_element(options, {}, &Option::time);
    if (first == options.end() || (choice.may_fail && first->time > timekeeper->time())) {
      if (choice.is_poll) {
        timekeeper->fail_poll(first != options.end() ? std::optional(first->time) : std::nullopt);
      }
      return Step::nothing;
    }
    if (choice.is_ordering) {
      timekeeper->wait_until(first->time);
    }
    return first->outcome;
  }

  std::int64_t key(Urgency /*urgency*/, const Choice& choice, const Options& options) override {
    const Time now = timekeeper->time();
    if (choice.may_fail || options.empty()) {
      return now;
    }
    const Time first = std::ranges::min(options, {}, &Option::time).time;
    return choice.is_ordering ? std::max(first, now) : first;
  }

  void on_spin(const Choice& /*choice*/) override { timekeeper->fail_poll(std::nullopt); }
};

}  // namespace

std::unique_ptr<Strategy> make_simulation() {
  timekeeper = new Timekeeper;
  attach(*timekeeper);
  pretended_time = [] { return timekeeper->time(); };
  return std::make_unique<Simulation>();
}

Observer& make_clock_starter() {
  return *new ClockStarter;
}

std::int64_t arrival_time(const Message& message) {
  return timekeeper != nullptr ? find_in<Stamp>(message.annotation).value_or(Stamp{}).time : 0;
}

std::int64_t completion_time(const Request& request) {
  const auto* notes =
      timekeeper != nullptr ? static_cast<const Notes*>(request.notes.get()) : nullptr;
  return notes != nullptr ? notes->done + notes->cost : 0;
}

std::int64_t unlock_time(const SharedAction& action) {
  if (timekeeper == nullptr || action.sort > SharedAction::Sort::exclusive_lock) {
    return 0;
  }
  const Unlocks& unlocks = unlocks_of(action);
  return action.sort == SharedAction::Sort::shared_lock ? unlocks.exclusive : unlocks.any;
}

void note_unlock(const SharedAction& lock) {
  if (timekeeper != nullptr) {
    Unlocks& unlocks = unlocks_of(lock);
    unlocks.any = std::max(unlocks.any, timekeeper->time());
    unlocks.exclusive =
        lock.sort == SharedAction::Sort::exclusive_lock ? unlocks.any : unlocks.exclusive;
  }
}

}  // namespace minimpi
