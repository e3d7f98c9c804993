// Where the standard allows a call several outcomes, the library takes whichever comes first. A
// tool may set an arbiter, which is then asked instead. Each question blocks until it is answered.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "message/transfer.hpp"

namespace minimpi {

class Message;
class Window;
struct WindowAccess;

using Condition = std::function<bool()>;
using Explanation = std::function<void(WaitReport&)>;
/// Carries out an access to a window. It may be given other buffers for the same packed data.
using DataMove = std::function<void(const Buffer& taken, const Buffer& returned)>;

/// An action on a window or a file whose order among the ranks can show.
struct SharedAction {
  /// Two of one sort commute, unless they are exclusive or write, or update with other operations.
  enum class Sort : std::uint8_t { shared_lock, exclusive_lock, read, update, write };
  static constexpr int all_ranks = -1;

  /// That of the window's or the file's own communicator.
  Context resource;
  Sort sort;
  int rank = all_ranks;
  int operation = 0;
  Count start = 0;
  Count end = 1;
};

class Arbiter {
 public:
  enum class Wanted : std::uint8_t { one, some, all };

  /// Null if a call that may not wait is to find none.
  virtual Message* pick_message(const Peer& peer, bool may_wait, const Explanation& explain) = 0;
  /// The indices of those that are to count as complete. Null requests are passed over.
  virtual std::vector<int> pick_requests(std::span<Request* const> requests, Wanted wanted,
                                         bool may_wait, const Explanation& explain) = 0;
  /// Returns when the action is next, and `is_possible` holds.
  virtual void await_order(const SharedAction& action, const Condition& is_possible,
                           const Explanation& explain) = 0;
  virtual void on_release(const SharedAction& lock) = 0;
  /// Tells the observers of the access, and calls `move`, at the latest when it is completed.
  virtual void make_access(Window& window, const WindowAccess& access, DataMove move) = 0;
  /// The program may be in a loop that only another rank can end.
  virtual void give_way() = 0;

 protected:
  ~Arbiter() = default;
};

inline Arbiter* arbiter = nullptr;

/// A layer's own calls must not change what the program sees.
inline bool is_arbitrated() {
  return arbiter != nullptr && !Call::current().is_nested();
}

inline void await_order(const SharedAction& action) {
  if (is_arbitrated()) [[unlikely]] {
    arbiter->await_order(action, [] { return true; }, [](WaitReport& /*report*/) {});
  }
}

}  // namespace minimpi
