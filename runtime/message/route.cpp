#include "message/route.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/streaming.hpp"
#include "segment/layout.hpp"

namespace minimpi {
namespace {

/// The trials of each slower route add at most one part in this many to the time.
constexpr double trial_share = 100;
constexpr int fewest_between_trials = 8;
/// One message that the system interrupted raises the mean only by this share.
constexpr double newest_weight = 0.25;

/// A way of using the belt shows its speed only on lines that it has left there itself.
Count messages_in_trial(Route route, Count bytes) {
  return route == Route::halved ? 1 : 1 + Count{sizeof(Belt)} / bytes;
}

}  // namespace

RouteChooser& RouteChooser::of(Count bytes, bool may_halve, bool counts_only_copies) {
  static std::array<std::array<RouteChooser, 3>, std::numeric_limits<Count>::digits + 1> choosers;
  return choosers[std::bit_width(static_cast<std::uint64_t>(bytes))][counts_only_copies ? 2
                                                                     : may_halve        ? 1
                                                                                        : 0];
}

Route RouteChooser::choose(Count bytes, bool may_halve) {
  for (const Route route : {Route::belt, Route::streamed, Route::halved}) {
    if (route == best_ || trial_left_ > 0 || (route == Route::halved && !may_halve) ||
        (route == Route::streamed && !can_stream)) {
      continue;
    }
    const Count length = messages_in_trial(route, bytes);
    const double loss = static_cast<double>(length) * (of(route).cost - of(best_).cost);
    if (++of(route).since_trial > fewest_between_trials &&
        of(route).since_trial * of(best_).cost >= trial_share * loss) {
      of(route) = {};
      on_trial_ = route;
      trial_left_ = length;
    }
  }
  if (trial_left_ == 0) {
    return best_;
  }
  --trial_left_;
  return on_trial_;
}

void RouteChooser::note(Route route, Count bytes, Clock::duration time) {
  const double cost = static_cast<double>(time.count()) / static_cast<double>(bytes);
  double& known = of(route).cost;
  if (known == 0 || cost < known) {
    known = cost;
  } else if (route == best_) {
    known += newest_weight * std::min(cost - known, known);
  }
  for (const Route other : {Route::belt, Route::streamed, Route::halved}) {
    if (of(other).cost > 0 && of(other).cost < of(best_).cost) {
      of(best_).since_trial = 0;
      best_ = other;
    }
  }
}

}  // namespace minimpi
