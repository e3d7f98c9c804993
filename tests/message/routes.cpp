// The choice between the belt and attach, on made-up times.
#include <doctest/doctest.h>

#include "message/route.hpp"

namespace {

using minimpi::Route;
using minimpi::RouteChooser;

/// The time that the chooser's messages take, over that of always taking the faster route.
double slowdown(RouteChooser& chooser, int by_belt, int by_halves) {
  constexpr int messages = 20000;
  double total = 0;
  for (int message = 0; message < messages; ++message) {
    const Route route = chooser.choose();
    const int microseconds = route == Route::belt ? by_belt : by_halves;
    chooser.note(route, 1 << 20, std::chrono::microseconds(microseconds));
    total += microseconds;
  }
  return total / messages / std::min(by_belt, by_halves);
}

}  // namespace

TEST_CASE("the faster route is found, also when it changes") {
  RouteChooser chooser;
  CHECK(slowdown(chooser, 30, 60) < 1.03);
  CHECK(slowdown(chooser, 300, 60) < 1.03);
  CHECK(slowdown(chooser, 30, 60) < 1.05);
  CHECK(slowdown(chooser, 59, 60) < 1.03);
}

TEST_CASE("a far slower route is seldom tried") {
  RouteChooser chooser;
  CHECK(slowdown(chooser, 60, 10000) < 1.03);
}
