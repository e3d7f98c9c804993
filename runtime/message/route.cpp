#include "message/route.hpp"

#include <bit>
#include <limits>

namespace minimpi {
namespace {

/// Trials of the slower route add at most one part in this many to the time.
constexpr double trial_share = 50;
constexpr int fewest_between_trials = 8;
/// One message that the system interrupted moves the mean only this far.
constexpr double newest_weight = 0.25;

}  // namespace

RouteChooser& RouteChooser::of(Count bytes) {
  static std::array<RouteChooser, std::numeric_limits<std::uint64_t>::digits> choosers;
  return choosers[std::bit_width(static_cast<std::uint64_t>(bytes))];
}

Route RouteChooser::choose() {
  const double loss = cost_of(other()) - cost_of(best_);
  if (++since_trial_ <= fewest_between_trials ||
      since_trial_ * cost_of(best_) < trial_share * loss) {
    return best_;
  }
  since_trial_ = 0;
  return other();
}

void RouteChooser::note(Route route, Count bytes, Clock::duration time) {
  const double cost = static_cast<double>(time.count()) / static_cast<double>(bytes);
  double& known = cost_of(route);
  const bool is_fresh = route != best_ || known == 0 || cost < known;
  known = is_fresh ? cost : known + newest_weight * (cost - known);
  if (cost_of(other()) > 0 && cost_of(other()) < cost_of(best_)) {
    best_ = other();
    since_trial_ = 0;
  }
}

}  // namespace minimpi
