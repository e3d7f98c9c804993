#include <cstdio>

#include "explore/modes.hpp"
#include "trace/amounts.hpp"

namespace minimpi {
namespace {

/// Against the smallest count, which is taken to be fully efficient.
std::string tabulate(const std::vector<ScalingPoint>& points) {
  const ScalingPoint& base = points.front();
  std::vector<TableRow> rows{{"ranks", "time", "speed-up", "efficiency"}};
  for (const auto& [ranks, time] : points) {
    std::array<char, 32> speed_up{};
    std::snprintf(speed_up.data(), speed_up.size(), "%.2f",
                  static_cast<double>(base.time * base.ranks) /
                      static_cast<double>(std::max<std::int64_t>(time, 1)));
    rows.push_back({text(ranks), duration(time), speed_up.data(),
                    percent(base.time * base.ranks, time * ranks)});
  }
  return aligned(rows, 0);
}

}  // namespace

int measure_scaling(Runs& runs) {
  const JobPlan& wanted = runs.plan();
  JobPlan plan = wanted;
  const KeptInput input;
  int exit_code = 0;
  for (const int ranks : wanted.scaling) {
    // Only the last run is recorded, and its page gets the times of all.
    const bool is_last = ranks == wanted.scaling.back();
    plan.programs[0].count = ranks;
    plan.trace_path = is_last ? wanted.trace_path : "";
    plan.prints_profile = is_last && wanted.prints_profile;
    KeptInput::Feed feed = input.begin_run();
    runs.front().start(plan, {feed.reader.number(), own_streams[1], own_streams[2]});
    feed.reader = {};
    const Outcome outcome = runs.front().wait_for_any().second;
    KeptInput::end_run(feed.feeder);
    exit_code = outcome.exit_code;
    if (exit_code != 0) {
      runs.say(text("the simulation of ", counted(ranks, "rank"), " failed"));
      break;
    }
    plan.scaled.push_back({ranks, outcome.simulated_time});
  }
  if (!plan.scaled.empty()) {
    std::string table = tabulate(plan.scaled);
    table.pop_back();
    runs.say("scaling, in simulated time\n" + table);
  }
  return exit_code;
}

}  // namespace minimpi
