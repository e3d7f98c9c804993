#include "message/route.hpp"

#include <bit>
#include <map>

namespace minimpi {
namespace {

/// Trials of the slower route add at most one part in this many to the time.
constexpr double trial_share = 50;
constexpr int fewest_between_trials = 8;
/// One message that the system interrupted moves the mean only this far.
constexpr double newest_weight = 0.25;

}  // namespace

RouteChooser& RouteChooser::of(Count bytes, Sender sender) {
  static auto* const choosers = new std::map<std::pair<int, Sender>, RouteChooser>;
  const auto magnitude = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bytes)));
  return choosers
      ->try_emplace({magnitude, sender}, sender == Sender::waiting ? Route::belt : Route::attach)
      .first->second;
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

TimedRoute::TimedRoute(Count bytes, Sender sender)
    : chooser_(RouteChooser::of(bytes, sender)),
      route_(chooser_.choose()),
      sender_(sender),
      bytes_(bytes) {}

void TimedRoute::finish() const {
  // Other work fills the time between the copies. The sender's cost about as much as ours.
  const bool is_by_work = sender_ == Sender::occupied && route_ == Route::belt;
  chooser_.note(route_, bytes_, is_by_work ? 2 * copying_ : Clock::now() - began_);
}

}  // namespace minimpi
