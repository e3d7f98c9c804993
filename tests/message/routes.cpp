// The choice among routes, on made-up times.
#include <doctest/doctest.h>

#include <algorithm>

#include "base/streaming.hpp"
#include "message/route.hpp"

namespace {

using minimpi::Route;
using minimpi::RouteChooser;

struct Times {
  int belt;
  int streamed;
  int halved;
};

/// The time that the chooser's messages take, over that of always taking the fastest route.
double slowdown(RouteChooser& chooser, Times times, bool may_halve = true) {
  constexpr int messages = 50000;
  constexpr int bytes = 256 << 10;
  double total = 0;
  for (int message = 0; message < messages; ++message) {
    const Route route = chooser.choose(bytes, may_halve);
    const int microseconds = route == Route::belt     ? times.belt
                             : route == Route::halved ? times.halved
                                                      : times.streamed;
    chooser.note(route, bytes, std::chrono::microseconds(microseconds));
    total += microseconds;
  }
  return total / messages /
         std::min({times.belt, minimpi::can_stream ? times.streamed : times.belt,
                   may_halve ? times.halved : times.belt});
}

}  // namespace

TEST_CASE("the fastest route is found, also when it changes") {
  RouteChooser chooser;
  CHECK(slowdown(chooser, {30, 50, 60}) < 1.03);
  CHECK(slowdown(chooser, {300, 200, 60}) < 1.03);
  CHECK(slowdown(chooser, {30, 50, 60}) < 1.05);
  CHECK(slowdown(chooser, {90, 50, 60}) < 1.03);
  CHECK(slowdown(chooser, {59, 61, 60}) < 1.03);
}

TEST_CASE("a far slower route is seldom tried") {
  RouteChooser chooser;
  CHECK(slowdown(chooser, {60, 10000, 10000}) < 1.04);
}

TEST_CASE("an interruption does not change the route") {
  RouteChooser chooser;
  slowdown(chooser, {30, 50, 60});
  chooser.note(Route::belt, 256 << 10, std::chrono::milliseconds(4));
  CHECK(slowdown(chooser, {30, 50, 60}) < 1.03);
}

TEST_CASE("a sender that cannot copy half is never asked to") {
  RouteChooser chooser;
  CHECK(slowdown(chooser, {60, 90, 100000000}, false) < 1.03);
}

TEST_CASE("a streamed copy takes any length from any address") {
  alignas(16) std::array<std::byte, 160> from{};
  std::ranges::generate(from, [next = 1]() mutable { return std::byte(next++); });
  for (int bytes = 0; bytes <= 140; ++bytes) {
    alignas(16) std::array<std::byte, 160> to{};
    std::array<std::byte, 160> expected{};
    std::copy_n(&from[bytes % 17], bytes, expected.begin());
    minimpi::stream_bytes(to.data(), &from[bytes % 17], bytes);
    CHECK(to == expected);
  }
}
