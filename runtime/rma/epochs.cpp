// The three ways to synchronize a window: fences, post and start, and locks.
#include <algorithm>

#include "collective/calls.hpp"
#include "message/calls.hpp"
#include "rma/calls.hpp"

namespace minimpi {
namespace {

using Hold = SharedLock::Hold;

constexpr int post_tag = 0;
constexpr int complete_tag = 1;

void check_assertions(int assertions, int allowed) {
  if ((assertions & ~allowed) != 0) {
    fail(MPI_ERR_ASSERT, "assert is ", assertions,
         "; it must be 0, or MPI_MODE_ constants that go with this call");
  }
}

void check_no_fence(const Window& window) {
  if (window.fence == Window::Fence::used) {
    fail(MPI_ERR_RMA_SYNC, "the accesses since the last MPI_Win_fence need another to end them");
  }
}

void check_not_started(const Window& window) {
  if (window.started) {
    fail(MPI_ERR_RMA_SYNC, "the epoch of MPI_Win_start is still open; call MPI_Win_complete first");
  }
}

void check_not_posted(const Window& window) {
  if (window.posted) {
    fail(MPI_ERR_RMA_SYNC, "the epoch of MPI_Win_post is still open; call MPI_Win_wait first");
  }
}

void check_not_locked(const Window& window) {
  if (window.locks_held > 0) {
    fail(MPI_ERR_RMA_SYNC, "this rank still holds a lock on the window; call MPI_Win_unlock",
         window.is_all_locked ? "_all" : "", " first");
  }
}

WindowMember& locked_member(Window& window, int rank) {
  WindowMember& member = window.checked_member(rank, "rank");
  if (member.hold == Hold::none) [[unlikely]] {
    fail(MPI_ERR_RMA_SYNC, "rank ", rank, " is not locked; call MPI_Win_lock first");
  }
  return member;
}

void check_any_locked(const Window& window) {
  if (window.locks_held == 0) [[unlikely]] {
    fail(MPI_ERR_RMA_SYNC, "no rank is locked; call MPI_Win_lock or MPI_Win_lock_all first");
  }
}

std::vector<int> ranks_in(const Window& window, const Group& group) {
  std::vector<int> ranks = window.comm->group().ranks_of(group.processes());
  if (std::ranges::count(ranks, MPI_UNDEFINED) > 0) {
    fail(MPI_ERR_GROUP, "the group has members that are not in the window");
  }
  return ranks;
}

Peer signal_peer(const Window& window, int rank, int tag) {
  return Peer::on(*window.comm, Channel::internal, rank, tag);
}

void send_signal(const Window& window, int rank, int tag) {
  send_and_wait(Buffer::of_bytes(nullptr, 0), signal_peer(window, rank, tag));
}

Ref<Request> expect_signal(const Window& window, int rank, int tag) {
  return started(make<Receive>(Buffer::of_bytes(nullptr, 0), signal_peer(window, rank, tag)));
}

void await_post(WindowMember& member) {
  if (const Ref<Request> post = member.post) {
    await(*post);
    member.post = nullptr;
  }
}

const std::vector<Ref<Request>>& posted_signals(const Window& window) {
  if (!window.posted) {
    fail(MPI_ERR_RMA_SYNC, "MPI_Win_post must come before this call");
  }
  return *window.posted;
}

[[noreturn, gnu::cold]] void raise_late_error(Window& window) {
  const std::unique_ptr<Error> error = std::move(window.late_error);
  fail(error->code(), "an earlier MPI_Put has failed: ", error->what());
}

/// Comes last in a call that completes accesses, as other ranks may wait for the rest of it.
void check_late_error(Window& window) {
  if (window.late_error) [[unlikely]] {
    raise_late_error(window);
  }
}

void note_completion(Window& window, int rank, bool is_local = false) {
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_accesses_complete, window, rank, is_local);
  }
}

void note_exposure_end(Window& window) {
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_exposure_end, window);
  }
}

/// A program may wait in a loop of nothing but reads and these calls.
[[gnu::always_inline]] inline void order_memory(Window& window, bool needs_fence = true) {
  if (needs_fence) {
    full_fence();
    window.has_put = false;
  } else {
    load_fence();  // Later gets stay after earlier ones.
  }
  const bool may_share_core = is_crowded() || LibraryLock::is_held() || arbiter != nullptr;
  if (!transport->advance() && may_share_core && std::exchange(window.has_read, false)) {
    give_way();
  }
}

void explain_lock(const Window& window, int rank, WaitReport& report) {
  const std::optional<int> sole = window.control(rank).epoch_lock.exclusive_holder();
  for (int other = 0; other < window.comm->size(); ++other) {
    const Site site = window.control(other).lock_site;
    const int locked = window.control(other).locked_rank;
    const bool is_latest = site != Site::unknown && (locked == rank || locked == Window::all_ranks);
    if (sole ? other == *sole : is_latest) {
      const ProcessIndex process = window.comm->process_of(other);
      report.needs(process);
      report.hint(sentence(named_rank(process), " holds the lock on ",
                           named_rank(window.comm->process_of(rank)),
                           is_latest ? sentence(call_at({process, site})) : Sentence()));
    }
  }
}

void wait_for_lock(Window& window, int rank, Hold hold) {
  window.control(rank).epoch_lock.wait_for(
      hold, [&](WaitReport& report) { explain_lock(window, rank, report); });
}

void note_lock(const Window& window, int rank, Site site) {
  WindowControl& own = window.control(window.comm->rank());
  own.locked_rank.store(rank, std::memory_order_relaxed);
  own.lock_site.store(site, std::memory_order_relaxed);
}

void forget_lock(const Window& window, int rank) {
  if (window.control(window.comm->rank()).locked_rank.load(std::memory_order_relaxed) == rank) {
    note_lock(window, rank, Site::unknown);
  }
}

SharedAction action_of_lock(const Window& window, int rank, Hold hold) {
  static_assert(Window::all_ranks == SharedAction::all_ranks);
  using Sort = SharedAction::Sort;
  return {window.comm->context(), hold == Hold::shared ? Sort::shared_lock : Sort::exclusive_lock,
          rank};
}

void take_lock(Window& window, int rank, Hold hold) {
  SharedLock& lock = window.control(rank).epoch_lock;
  if (is_arbitrated()) [[unlikely]] {
    arbiter->await_order(
        action_of_lock(window, rank, hold), [&] { return lock.is_free_for(hold); },
        [&](WaitReport& report) { explain_lock(window, rank, report); });
  } else if (lock.is_wanted()) {
    yield_core();  // Or a loop of lock and unlock would never leave it free for them.
  }
  while (!lock.try_take(hold, window.comm->group())) {
    wait_for_lock(window, rank, hold);
  }
  note_lock(window, rank, Call::current().site());
}

/// Holds none while it waits, so that it cannot close a cycle.
void take_all_locks(Window& window) {
  const Group& group = window.comm->group();
  if (is_arbitrated()) [[unlikely]] {
    const auto first_taken = [&] {
      int rank = 0;
      while (rank < group.size() && window.control(rank).epoch_lock.is_free_for(Hold::shared)) {
        ++rank;
      }
      return rank;
    };
    arbiter->await_order(
        action_of_lock(window, Window::all_ranks, Hold::shared),
        [&] { return first_taken() == group.size(); },
        [&](WaitReport& report) { explain_lock(window, first_taken() % group.size(), report); });
  }
  for (int rank = 0; rank < group.size();) {
    if (window.control(rank).epoch_lock.try_take(Hold::shared, group)) {
      ++rank;
      continue;
    }
    for (int taken = 0; taken < rank; ++taken) {
      window.control(taken).epoch_lock.give_back(Hold::shared, group);
    }
    wait_for_lock(window, std::exchange(rank, 0), Hold::shared);
  }
  note_lock(window, Window::all_ranks, Call::current().site());
}

void release_lock(Window& window, int rank) {
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_unlock, window, rank);
  }
  WindowMember& member = window.members[rank];
  if (member.is_really_held) {
    window.control(rank).epoch_lock.give_back(member.hold, window.comm->group());
    if (arbiter != nullptr) [[unlikely]] {
      arbiter->on_release(
          action_of_lock(window, window.is_all_locked ? Window::all_ranks : rank, member.hold));
    }
  }
  member.hold = Hold::none;
  --window.locks_held;
}

[[gnu::always_inline]] inline void flush_rank(Window& window, int rank, bool is_local) {
  if (rank != MPI_PROC_NULL) {
    locked_member(window, rank);
    note_completion(window, rank, is_local);
    order_memory(window, window.has_put);
    check_late_error(window);
  }
}

void flush_all_ranks(Window& window, bool is_local) {
  check_any_locked(window);
  note_completion(window, Window::all_ranks, is_local);
  order_memory(window);
  check_late_error(window);
}

}  // namespace

void enter_active_epoch(Window& window, int rank) {
  WindowMember& member = window.members[rank];
  if (member.is_started) {
    await_post(member);
  } else if (window.started) {
    fail(MPI_ERR_RMA_SYNC, "rank ", rank, " is not in the group of MPI_Win_start");
  } else if (window.locks_held > 0) {
    fail(MPI_ERR_RMA_SYNC, "rank ", rank, " is not among the ranks that this one has locked");
  } else if (window.fence == Window::Fence::closed) {
    fail(MPI_ERR_RMA_SYNC,
         "the access is outside an epoch; call MPI_Win_fence, MPI_Win_lock or MPI_Win_start first");
  } else {
    window.fence = Window::Fence::used;
  }
}

void check_no_epoch(const Window& window) {
  check_not_locked(window);
  check_not_started(window);
  check_not_posted(window);
  check_no_fence(window);
}

void win_fence(int assertions, Window& window) {
  check_assertions(assertions,
                   MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED);
  check_not_locked(window);
  check_not_started(window);
  check_not_posted(window);
  if ((assertions & MPI_MODE_NOPRECEDE) != 0 && window.fence == Window::Fence::used) {
    fail(MPI_ERR_RMA_SYNC, "MPI_MODE_NOPRECEDE is asserted, but accesses precede this fence");
  }
  note_completion(window, Window::all_ranks);
  blocking_barrier(*window.comm);
  window.fence =
      (assertions & MPI_MODE_NOSUCCEED) != 0 ? Window::Fence::closed : Window::Fence::offered;
  note_exposure_end(window);
  check_late_error(window);
}

void win_post(const Group& group, int assertions, Window& window) {
  check_assertions(assertions, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);
  check_not_posted(window);
  check_no_fence(window);
  const std::vector<int> origins = ranks_in(window, group);
  window.posted.emplace();
  for (const int origin : origins) {
    window.posted->push_back(expect_signal(window, origin, complete_tag));
    send_signal(window, origin, post_tag);
  }
}

void win_start(const Group& group, int assertions, Window& window) {
  check_assertions(assertions, MPI_MODE_NOCHECK);
  check_not_locked(window);
  check_not_started(window);
  check_no_fence(window);
  window.started = ranks_in(window, group);
  window.fence = Window::Fence::closed;
  for (const int target : *window.started) {
    window.members[target].is_started = true;
    window.members[target].post = expect_signal(window, target, post_tag);
  }
}

void win_complete(Window& window) {
  if (!window.started) {
    fail(MPI_ERR_RMA_SYNC, "MPI_Win_start must come before this call");
  }
  note_completion(window, Window::all_ranks);
  for (const int target : *window.started) {
    await_post(window.members[target]);
    window.members[target].is_started = false;
    send_signal(window, target, complete_tag);
  }
  window.started.reset();
  check_late_error(window);
}

void win_wait(Window& window) {
  for (const Ref<Request>& signal : posted_signals(window)) {
    await(*signal);
  }
  note_exposure_end(window);
  window.posted.reset();
}

bool win_test(Window& window) {
  const bool is_over = std::ranges::all_of(posted_signals(window), [](const Ref<Request>& signal) {
    return test_request(*signal, [&](WaitReport& report) { signal->explain(report); });
  });
  if (is_over) {
    win_wait(window);
  }
  return is_over;
}

void win_lock(int lock_type, int rank, int assertions, Window& window) {
  if (lock_type != MPI_LOCK_SHARED && lock_type != MPI_LOCK_EXCLUSIVE) {
    fail(MPI_ERR_LOCKTYPE, "lock_type is ", lock_type,
         "; it must be MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE");
  }
  check_assertions(assertions, MPI_MODE_NOCHECK);
  if (rank == MPI_PROC_NULL) {
    return;
  }
  WindowMember& member = window.checked_member(rank, "rank");
  if (member.hold != Hold::none) {
    fail(MPI_ERR_RMA_SYNC, "this rank has locked rank ", rank, " already");
  }
  check_not_started(window);
  check_no_fence(window);
  const Hold hold = lock_type == MPI_LOCK_SHARED ? Hold::shared : Hold::exclusive;
  member.is_really_held = assertions == 0;
  if (member.is_really_held) {
    take_lock(window, rank, hold);
  }
  member.hold = hold;
  window.fence = Window::Fence::closed;
  ++window.locks_held;
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_lock, window, rank);
  }
}

void win_unlock(int rank, Window& window) {
  if (rank == MPI_PROC_NULL) {
    return;
  }
  locked_member(window, rank);
  if (window.is_all_locked) {
    fail(MPI_ERR_RMA_SYNC, "the lock is from MPI_Win_lock_all; call MPI_Win_unlock_all");
  }
  note_completion(window, rank);
  forget_lock(window, rank);
  release_lock(window, rank);
  window.has_read = true;  // A rank may read its own memory under the lock, with no call.
  order_memory(window);
  check_late_error(window);
}

void win_lock_all(int assertions, Window& window) {
  check_assertions(assertions, MPI_MODE_NOCHECK);
  check_not_locked(window);
  check_not_started(window);
  check_no_fence(window);
  if (assertions == 0) {
    take_all_locks(window);
  }
  for (WindowMember& member : window.members) {
    member.hold = Hold::shared;
    member.is_really_held = assertions == 0;
  }
  window.locks_held = window.comm->size();
  window.is_all_locked = true;
  window.fence = Window::Fence::closed;
  for (int rank = 0; is_observed() && rank < window.comm->size(); ++rank) {
    notify(&Observer::on_lock, window, rank);
  }
}

void win_unlock_all(Window& window) {
  if (!window.is_all_locked) {
    fail(MPI_ERR_RMA_SYNC, "MPI_Win_lock_all must come before this call");
  }
  note_completion(window, Window::all_ranks);
  forget_lock(window, Window::all_ranks);
  for (int rank = 0; rank < window.comm->size(); ++rank) {
    release_lock(window, rank);
  }
  window.is_all_locked = false;
  window.has_read = true;
  order_memory(window);
  check_late_error(window);
}

void win_flush(int rank, Window& window) {
  flush_rank(window, rank, false);
}

void win_flush_all(Window& window) {
  flush_all_ranks(window, false);
}

void win_flush_local(int rank, Window& window) {
  flush_rank(window, rank, true);
}

void win_flush_local_all(Window& window) {
  flush_all_ranks(window, true);
}

void win_sync(Window& window) {
  if (is_observed()) [[unlikely]] {
    notify(&Observer::on_window_sync, window);
  }
  window.has_read = true;
  order_memory(window);
}

}  // namespace minimpi
