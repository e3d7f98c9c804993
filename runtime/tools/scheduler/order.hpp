// Makes a choice of when each lock, access to a window or use of a shared file pointer happens. The
// acts on each are counted, so that a place in their order is a number.
#pragma once

#include "tools/scheduler/decider.hpp"
#include "tools/scheduler/races.hpp"

namespace minimpi {

/// What all processes know of the locks of a window, of one rank's memory in it, or of a file. Two
/// may share this, which does no harm.
struct ActionLog {
  int count;
  /// The latest action, and the latest of another process than that one's.
  struct Action {
    ProcessIndex process;
    Origin origin;
  };
  std::array<std::optional<Action>, 2> latest;

  static ActionLog& of(const SharedAction& action);

  void add(const Origin& origin);
  /// Where an action of this process would come now.
  [[nodiscard]] Telling tell() const;
};

class Order {
 public:
  /// `races` is null outside a search.
  Order(Decider& decider, Races* races) : decider_(decider), races_(races) {}

  /// For an act that a later call is to wait for.
  void postpone(Act& act);
  /// Returns when the act is next, and `is_possible` holds.
  void await(const Act& act, const Condition& is_possible, const Explanation& explain);
  void on_release(const SharedAction& lock);

 private:
  Decider& decider_;
  Races* races_;
};

}  // namespace minimpi
