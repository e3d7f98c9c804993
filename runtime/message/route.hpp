// Chooses how the data of a long message travels.
//
// Over the belt, two cores copy at once, and the data crosses between their caches. By cross-memory
// attach it is copied once, but the kernel has to find each page. Either can be several times
// faster: that depends on the processor, and on how far apart the two cores are just now. So a
// receiver times its messages and takes the faster route, and tries the other again once that costs
// only a small share of the time.
#pragma once

#include <array>
#include <cstdint>

#include "base/counts.hpp"
#include "base/linux.hpp"

namespace minimpi {

enum class Route : std::uint8_t { belt, attach };

/// What the sender does until its message has arrived.
enum class Sender : std::uint8_t {
  /// Anything, perhaps outside MPI.
  free,
  /// It stays in MPI, but has other messages to move, or shares its core.
  occupied,
  /// Nothing else, so it may as well copy half.
  waiting,
};

/// For messages of a like length and sender.
class RouteChooser {
 public:
  explicit RouteChooser(Route first) : best_(first) {}

  static RouteChooser& of(Count bytes, Sender sender);

  Route choose();
  void note(Route route, Count bytes, Clock::duration time);

 private:
  [[nodiscard]] Route other() const { return best_ == Route::belt ? Route::attach : Route::belt; }
  double& cost_of(Route route) { return costs_[static_cast<int>(route)]; }

  Route best_;
  /// Time for each byte, or 0 before the first message.
  std::array<double, 2> costs_{};
  int since_trial_ = 0;
};

/// Times one message for its chooser.
class TimedRoute {
 public:
  TimedRoute(Count bytes, Sender sender);

  [[nodiscard]] Route route() const { return route_; }

  /// Around each copy off the belt.
  void begin_copy() { copying_ -= time_if_occupied(); }
  void end_copy() { copying_ += time_if_occupied(); }

  void finish() const;

 private:
  [[nodiscard]] Clock::duration time_if_occupied() const {
    return sender_ == Sender::occupied ? Clock::now().time_since_epoch() : Clock::duration{};
  }

  RouteChooser& chooser_;
  Route route_;
  Sender sender_;
  Count bytes_;
  Clock::time_point began_ = Clock::now();
  Clock::duration copying_{};
};

}  // namespace minimpi
