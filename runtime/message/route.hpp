// Chooses how the data of a long message travels.
//
// Data in the shared heap takes one plain copy. Other data goes over the belt, where two cores copy
// at once, or by cross-memory attach. That copies once, and needs no help from the sender, but the
// kernel has to find each page. The belt is mostly faster. Whether it is best filled through the
// caches or past them depends on how far apart the cores are. And a sender that has nothing else to
// do can attach half, which wins on some processors. So the receiver times its messages and takes
// the fastest of these routes, and tries the others again once that costs only a small share of the
// time.
#pragma once

#include <array>
#include <cstdint>

#include "base/counts.hpp"
#include "base/linux.hpp"

namespace minimpi {

enum class Route : std::uint8_t {
  belt,
  /// The same, filled as in base/streaming.hpp.
  streamed,
  /// The others go straight from buffer to buffer. Each side copies half.
  halved,
  /// The receiver copies all.
  fetched,
  /// The sender does.
  placed,
};

/// What the sender does until its message has arrived.
enum class Sender : std::uint8_t {
  /// Anything, perhaps outside MPI.
  free,
  /// It stays in MPI, and has other messages to move.
  occupied,
  /// It stays in MPI, but has several receivers that would wait for its copies in turn.
  outnumbered,
  /// Nothing else.
  waiting,
};

/// Chooses among the first three routes, for messages of a like length.
class RouteChooser {
 public:
  static RouteChooser& of(Count bytes, bool may_halve);

  Route choose(Count bytes, bool may_halve);
  void note(Route route, Count bytes, Clock::duration time);

 private:
  struct Experience {
    /// Time for each byte, or 0 before the first message.
    double cost = 0;
    int since_trial = 0;
  };

  Experience& of(Route route) { return routes_[static_cast<int>(route)]; }

  std::array<Experience, 3> routes_{};
  Route best_ = Route::belt;
  Route on_trial_ = Route::belt;
  Count trial_left_ = 0;
};

/// Times one message for its chooser. Where ranks share cores, most of the time is other ranks'
/// turns, so only the receiver's copies count.
class TimedRoute {
 public:
  TimedRoute(Count bytes, bool may_halve, bool counts_only_copies)
      : chooser_(&RouteChooser::of(bytes, may_halve)),
        route_(chooser_->choose(bytes, may_halve)),
        bytes_(bytes),
        counts_only_copies_(counts_only_copies) {}

  [[nodiscard]] Route route() const { return route_; }

  void before_copy() {
    if (counts_only_copies_) {
      since_ = Clock::now();
    }
  }
  void after_copy() {
    if (counts_only_copies_) {
      copying_ += Clock::now() - since_;
    }
  }
  void finish() const {
    chooser_->note(route_, bytes_, counts_only_copies_ ? copying_ : Clock::now() - since_);
  }

 private:
  RouteChooser* chooser_;
  Route route_;
  Count bytes_;
  bool counts_only_copies_;
  Clock::time_point since_ = Clock::now();
  Clock::duration copying_{};
};

}  // namespace minimpi
