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
  static RouteChooser& of(Count bytes, bool may_halve, bool counts_only_copies);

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
/// turns, and in an exchange much of it is the message that goes the other way. So there only the
/// receiver's copies count.
class TimedRoute {
 public:
  TimedRoute(Count bytes, bool may_halve, bool counts_only_copies)
      : chooser_(&RouteChooser::of(bytes, may_halve, counts_only_copies)),
        route_(chooser_->choose(bytes, may_halve)),
        bytes_(counts_only_copies ? 0 : bytes),
        counts_only_copies_(counts_only_copies) {}

  [[nodiscard]] Route route() const { return route_; }

  /// Runs `copy`, which takes in a piece of that length.
  void time_piece(Count bytes, const auto& copy) {
    constexpr int one_in = 4;  // To time each would slow a message by 3%.
    if (!counts_only_copies_ || pieces_++ % one_in != 1) {
      return copy();
    }
    const auto start = Clock::now();
    copy();
    copying_ += Clock::now() - start;
    bytes_ += bytes;
  }
  void finish() const {
    if (bytes_ > 0) {
      chooser_->note(route_, bytes_, counts_only_copies_ ? copying_ : Clock::now() - since_);
    }
  }

 private:
  RouteChooser* chooser_;
  Route route_;
  /// Those that were timed.
  Count bytes_;
  int pieces_ = 0;
  bool counts_only_copies_;
  Clock::time_point since_ = Clock::now();
  Clock::duration copying_{};
};

}  // namespace minimpi
