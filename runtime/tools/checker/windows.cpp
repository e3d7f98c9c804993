// Follows the epochs of windows: when each access begins and is complete, and what orders the
// ranks. races.hpp judges the accesses.
#include <sched.h>

#include <algorithm>
#include <unordered_map>

#include "message/arbiter.hpp"
#include "rma/calls.hpp"
#include "tools/checker/checker.hpp"
#include "tools/checker/races.hpp"
#include "tools/checker/storage.hpp"
#include "tools/checker/touches.hpp"
#include "tools/shared/tool_policy.hpp"

namespace minimpi {
namespace {

/// A vector clock in shared memory.
class SharedClock {
 public:
  void release(std::vector<Moment> besides = {}) {
    VectorClock clock{std::move(besides)};
    release_into(clock);
    take();
    clock.merge(std::span(moments_).first(count_));
    if (clock.moments.size() > moments_.size()) {
      clock.moments = {{VectorClock::every_strand, 1}};
    }
    count_ = std::ranges::copy(clock.moments, moments_.begin()).out - moments_.begin();
    is_taken_.clear();
  }

  void acquire(bool also_private = false) {
    take();
    std::vector<Moment> moments(moments_.data(), moments_.data() + count_);
    is_taken_.clear();
    if (!also_private) {
      std::erase_if(moments, std::not_fn(VectorClock::is_public));
    }
    minimpi::acquire(moments);
  }

 private:
  void take() {
    while (is_taken_.test_and_set()) {
      sched_yield();
    }
  }

  std::atomic_flag is_taken_;
  std::size_t count_;
  std::array<Moment, 2700> moments_;
};

/// What orders the users of one rank's memory, besides messages.
struct Handovers {
  SharedClock exclusive_unlocks;
  SharedClock shared_unlocks;
  /// Programs build their own locks and flags from accumulates.
  SharedClock accumulates;

  static Handovers& of(const Window& window, int rank) {
    return *reinterpret_cast<Handovers*>(window.notes(rank));
  }
};

static_assert(sizeof(Handovers) <= window_clock_bytes);

void learn_from_fetch(const Window& window, int rank) {
  Handovers::of(window, rank).accumulates.acquire(rank == window.comm->rank());
}

/// An arbiter may put a fetch off until its completion, and it then follows later accumulates too.
void learn_from_late(const Window& window, int rank, std::span<const TimedAccess> fetch) {
  if (is_arbitrated() && !fetch.empty() && fetch[0].atomic_bytes > 0) {
    learn_from_fetch(window, rank);
  }
}

void check_types(const Buffer& from, const char* from_name, const Buffer& to, const char* to_name) {
  if (const TypeSignature signature = TypeSignature::of(from); !signature.fits(to)) {
    report(FindingKind::type_mismatch, Severity::error,
           sentence("called ", CallMark::current(), " with ", signature, " at the ", from_name,
                    ", but ", TypeSignature::of(to), " at the ", to_name));
  }
}

/// The accesses of this process to one rank that are not complete.
struct OpenAccesses {
  std::vector<TimedAccess> sending;
  /// These are over at the target as soon as their results are here. By the number of the call.
  std::map<std::uint64_t, std::vector<TimedAccess>> fetching;
};

struct WatchedRegion {
  WindowMemory memory;
  Storage storage;
};

struct WindowState {
  std::multimap<std::uintptr_t, WatchedRegion> regions;
  std::map<int, OpenAccesses> open;
  /// A fence that follows another may only be ending an epoch. One that follows none begins one.
  std::optional<CallMark> opening_fence;
  bool follows_fence = false;
  /// The first access under a lock since the opening fence.
  std::optional<CallMark> locked_access;
};

class WindowChecker final : public Observer {
 public:
  void on_expose(Window& window, const void* base, Count bytes) override {
    const Buffer whole = Buffer::of_bytes(base, bytes);
    if (const auto overrun = find_overrun(base, {&whole, 1})) {
      end_with_overrun(sentence("called ", CallMark::current(), ", whose window ", *overrun));
    }
    const std::scoped_lock lock(clock_mutex);
    keeps_order = true;
    const auto add = [&](int rank, std::uintptr_t start, Count length) {
      const WindowMemory memory{&window, rank, {start, start + length}};
      states_[&window].regions.emplace(start, WatchedRegion{memory, Storage(start)});
      expose(memory);
    };
    if (window.flavor != MPI_WIN_FLAVOR_SHARED) {
      add(window.comm->rank(), handle_number(base), bytes);
      return;
    }
    for (int rank = 0; rank < window.comm->size(); ++rank) {
      add(rank, handle_number(window.members[rank].base), window.members[rank].size);
    }
    shared_.push_back(&window);
  }

  void on_detach(Window& window, const void* base) override {
    const std::scoped_lock lock(clock_mutex);
    if (const auto region = states_[&window].regions.extract(handle_number(base))) {
      conceal(region.mapped().memory);
    }
  }

  void on_window_free(Window& window) override {
    check_memory(window, Severity::warning);  // Its last epoch is over.
    freed_ = Ref<Window>(&window).detach();   // The call's barrier brings the last accesses.
  }

  void on_call(const Call& call) override {
    if (keeps_order && !call.traits().is_query) {
      const std::scoped_lock lock(clock_mutex);
      settle_touches();
      deliver_local_accesses();
    }
  }

  void on_remark(const std::string& words) override {
    const std::scoped_lock lock(clock_mutex);
    take_delivery(words);
  }

  void on_access(Window& window, const WindowAccess& access) override {
    if (access.taken.type != nullptr) {
      check_types(access.taken, "origin", access.target, "target");
    }
    if (access.returned.type != nullptr) {
      check_types(access.target, "target", access.returned, "origin");
    }
    const std::scoped_lock lock(clock_mutex);
    WindowState& state = states_[&window];
    if (window.locks_held > 0 && state.opening_fence && !state.locked_access) {
      state.locked_access = CallMark::current();
    }
    acquire_heard();  // The access may have waited for MPI_Win_post.
    TimedAccess begun{CallMark::current(), access.taken.type != nullptr, now()};
    tick();
    if (access.op != nullptr) {
      const Datatype& element = *access.target.type->sole_predefined();
      begun.atomic_type = element.handle();
      begun.atomic_bytes = element.is_dense() ? static_cast<int>(element.size()) : 1;
      if (begun.is_write) {
        Handovers::of(window, access.rank).accumulates.release({landing_of(begun)});
      }
    }
    OpenAccesses& open = state.open[access.rank];
    const bool is_fetch = access.returned.type != nullptr;
    if (is_fetch) {
      latest_fetch_ = {&window, access.rank, ++fetches_, access.op != nullptr};
    }
    std::vector<TimedAccess>& list = is_fetch ? open.fetching[fetches_] : open.sending;
    const Count bytes = is_fetch ? access.target.bytes() : access.taken.bytes();
    for (const AddressRange& range : ranges_of(access.target, bytes)) {
      list.push_back(begun);
      list.back().range = range;
    }
  }

  void on_return(const Call& call, int code) override {
    if (!keeps_order || call.is_nested() || call.traits().is_query) {
      return;
    }
    const std::scoped_lock lock(clock_mutex);
    if (const auto fetch = std::exchange(latest_fetch_, {}); fetch && code == MPI_SUCCESS) {
      if (fetch->is_atomic) {
        learn_from_fetch(*fetch->window, fetch->rank);
      }
      if (const Request* request = request_made_by(call)) {
        requests_[request] = *fetch;
      }
    }
    if (const Ref<Window> freed{std::exchange(freed_, nullptr), false};
        freed && code == MPI_SUCCESS) {
      forget(*freed);
    }
  }

  void on_conclude(Request& request) override {
    const std::scoped_lock lock(clock_mutex);
    const auto entry = requests_.extract(&request);
    if (entry && states_.contains(entry.mapped().window)) {
      const Fetch& fetch = entry.mapped();
      if (auto ended = states_[fetch.window].open[fetch.rank].fetching.extract(fetch.number)) {
        learn_from_late(*fetch.window, fetch.rank, ended.mapped());
        complete(*fetch.window, fetch.rank, ended.mapped());
      }
    }
  }

  void on_abandon(Request& request) override { requests_.erase(&request); }

  void on_accesses_complete(Window& window, int rank, bool is_local) override {
    const std::scoped_lock lock(clock_mutex);
    auto& all = states_[&window].open;
    const auto [first, last] =
        rank == Window::all_ranks ? std::pair(all.begin(), all.end()) : all.equal_range(rank);
    for (auto& [target, open] : std::ranges::subrange(first, last)) {
      std::vector<TimedAccess> ended =
          is_local ? std::vector<TimedAccess>() : std::exchange(open.sending, {});
      for (const auto& [number, accesses] : std::exchange(open.fetching, {})) {
        learn_from_late(window, target, accesses);
        ended.insert(ended.end(), accesses.begin(), accesses.end());
      }
      complete(window, target, ended);
    }
  }

  void on_lock(Window& window, int rank) override {
    const std::scoped_lock lock(clock_mutex);
    states_[&window].follows_fence = false;
    Handovers::of(window, rank).exclusive_unlocks.acquire();
    if (window.members[rank].hold == SharedLock::Hold::exclusive) {
      Handovers::of(window, rank).shared_unlocks.acquire();
    }
  }

  void on_unlock(Window& window, int rank) override {
    const std::scoped_lock lock(clock_mutex);
    Handovers& handovers = Handovers::of(window, rank);
    const bool is_shared = window.members[rank].hold == SharedLock::Hold::shared;
    (is_shared ? handovers.shared_unlocks : handovers.exclusive_unlocks).release();
  }

  /// Ranks that share memory may signal each other in it, unseen, between two of these.
  void on_window_sync(Window& window) override {
    if (window.flavor == MPI_WIN_FLAVOR_SHARED) {
      const std::scoped_lock lock(clock_mutex);
      order_through_memory();
    }
  }

  void on_exposure_end(Window& window) override {
    check_memory(window, Severity::error);
    const std::scoped_lock lock(clock_mutex);
    if (window.posted) {
      end_awaited_accesses(window);
    } else {
      note_fence(states_[&window], static_cast<int>(Call::current().value(0)));
    }
  }

  void order_through_memory() {
    for (const Window* window : shared_) {
      Handovers::of(*window, 0).accumulates.release();
      Handovers::of(*window, 0).accumulates.acquire();
    }
  }

 private:
  struct Fetch {
    Window* window;
    int rank;
    std::uint64_t number;
    bool is_atomic;
  };

  static void complete(const Window& window, int rank, std::vector<TimedAccess>& accesses) {
    const Moment end = tick();
    for (TimedAccess& access : accesses) {
      access.end = end;
    }
    deliver(window, rank, accesses, window.members[rank].is_started);
  }

  static void note_fence(WindowState& state, int assertions) {
    if (state.locked_access && (assertions & MPI_MODE_NOPRECEDE) == 0) {
      report(FindingKind::window_epoch, Severity::error,
             sentence("called ", *state.locked_access, " under a lock, inside the epoch from ",
                      *state.opening_fence, " to ", CallMark::current()),
             "use either fences or locks; a fence that begins no epoch needs MPI_MODE_NOSUCCEED");
    }
    const bool may_open = (assertions & MPI_MODE_NOSUCCEED) == 0;
    const bool opens = may_open && (!state.follows_fence || (assertions & MPI_MODE_NOPRECEDE) != 0);
    state.opening_fence = opens ? std::optional(CallMark::current()) : std::nullopt;
    state.follows_fence = may_open;
    state.locked_access.reset();
  }

  void check_memory(const Window& window, Severity severity) {
    if (window.flavor != MPI_WIN_FLAVOR_CREATE) {
      return;
    }
    for (const auto& [start, region] : states_[&window].regions) {
      const char* loss = region.storage.loss();
      if (region.memory.range.bytes() > 0 && (loss != nullptr || !is_mapped(region.memory.range))) {
        // Many programs free the memory just before the window. None means to lose a local one.
        const bool is_dead_stack = loss != nullptr && !region.storage.is_on_heap();
        report(FindingKind::window_memory, is_dead_stack ? Severity::error : severity,
               sentence("called ", CallMark::current(), " on a window over ",
                        loss != nullptr ? loss : "memory that is not allocated"));
      }
    }
  }

  void forget(const Window& window) {
    for (const auto& [start, region] : states_[&window].regions) {
      conceal(region.memory);
    }
    forget_window(window.comm->context());
    states_.erase(&window);
    std::erase(shared_, &window);
  }

  std::unordered_map<const Window*, WindowState> states_;
  std::vector<const Window*> shared_;
  std::unordered_map<const Request*, Fetch> requests_;
  std::uint64_t fetches_ = 0;
  // These belong to the current call.
  static inline thread_local std::optional<Fetch> latest_fetch_;
  static inline thread_local Window* freed_ = nullptr;
};

WindowChecker* window_checker = nullptr;

}  // namespace

void order_through_shared_windows() {
  if (window_checker != nullptr) {
    window_checker->order_through_memory();
  }
}

Observer& make_window_checker() {
  return *(window_checker = new WindowChecker);
}

}  // namespace minimpi
