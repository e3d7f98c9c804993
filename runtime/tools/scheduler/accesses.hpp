// Decides when each access to a window happens. An early one does so within its call. A late one
// does nothing until it is completed: only then does it read its origin, touch its target and fill
// its result. Either way, its place among the other ranks' accesses is a choice.
#pragma once

#include <deque>
#include <map>

#include "rma/calls.hpp"
#include "tools/scheduler/order.hpp"

namespace minimpi {

class Accesses final : public Observer {
 public:
  explicit Accesses(Order& order) : order_(order) {}

  void make(Window& window, const WindowAccess& access, DataMove move, bool is_late);

  void on_return(const Call& call, int code) override;
  void on_conclude(Request& request) override;
  void on_abandon(Request& request) override { by_request_.erase(&request); }
  void on_accesses_complete(Window& window, int rank, bool is_local) override;

 private:
  struct Late;
  using LateList = std::deque<std::shared_ptr<Late>>;
  using Target = std::pair<const Window*, int>;

  /// The late accesses to one target, each list in the order of the calls.
  struct Open {
    /// Those that have yet to touch the target.
    LateList atomics;
    LateList plain;
    /// Those that still use the program's buffers.
    LateList buffered;
  };

  Act act_of(const Window& window, const WindowAccess& access);
  void await_order_of(const Act& act);
  void land(Late& late, bool has_sequel);
  void land_atomics(Open& open, const Late* last, bool has_sequel);
  void complete_locally(Late& late);
  static void forget_done(Open& open);

  Order& order_;
  std::map<Target, Open> open_;
  /// Made by calls that have not returned.
  std::map<const Call*, std::shared_ptr<Late>> by_call_;
  std::map<const Request*, std::shared_ptr<Late>> by_request_;
  /// How many more stretches of memory that puts and gets touch are given a choice.
  std::size_t stretches_left_ = most_ordered_stretches;
};

}  // namespace minimpi
