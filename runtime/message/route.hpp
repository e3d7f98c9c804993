// Chooses how the data of a long message travels.
//
// Data in the shared heap takes one plain copy. Other data goes over the belt, where two cores copy
// at once, or by cross-memory attach. That copies once, and needs no help from the sender, but the
// kernel has to find each page. The belt is mostly faster. With a sender that has nothing else to
// do, and so can attach half, that depends on the processor. So there the receiver times its
// messages and takes the faster route, and tries the other again once that costs only a small share
// of the time.
#pragma once

#include <array>
#include <cstdint>

#include "base/counts.hpp"
#include "base/linux.hpp"

namespace minimpi {

enum class Route : std::uint8_t {
  belt,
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

/// Chooses between the first two routes, for messages of a like length.
class RouteChooser {
 public:
  static RouteChooser& of(Count bytes);

  Route choose();
  void note(Route route, Count bytes, Clock::duration time);

 private:
  [[nodiscard]] Route other() const { return best_ == Route::belt ? Route::halved : Route::belt; }
  double& cost_of(Route route) { return costs_[static_cast<int>(route)]; }

  Route best_ = Route::belt;
  /// Time for each byte, or 0 before the first message.
  std::array<double, 2> costs_{};
  int since_trial_ = 0;
};

/// Times one message for its chooser.
class TimedRoute {
 public:
  explicit TimedRoute(Count bytes) : route_(RouteChooser::of(bytes).choose()), bytes_(bytes) {}

  [[nodiscard]] Route route() const { return route_; }
  void finish() const { RouteChooser::of(bytes_).note(route_, bytes_, Clock::now() - began_); }

 private:
  Route route_;
  Count bytes_;
  Clock::time_point began_ = Clock::now();
};

}  // namespace minimpi
