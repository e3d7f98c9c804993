#include "command/quantities.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <map>

#include "command/flags.hpp"
#include "segment/layout.hpp"

namespace minimpi {
namespace {

using Units = std::map<std::string, double>;

/// In the smallest of the units.
std::optional<double> read_quantity(const std::string& value, const Units& units) {
  constexpr double largest = 1e15;
  const std::string words = boost::trim_copy(value);
  double number = 0;
  const auto [end, error] = std::from_chars(words.data(), words.data() + words.size(), number);
  const auto unit = units.find(boost::trim_copy(std::string(end)));
  return error == std::errc{} && unit != units.end() && number >= 0 &&
                 number * unit->second < largest
             ? std::optional(number * unit->second)
             : std::nullopt;
}

std::optional<double> read_nanoseconds(const std::string& value) {
  return read_quantity(boost::to_lower_copy(value), {{"ns", 1},
                                                     {"us", 1e3},
                                                     {"µs", 1e3},
                                                     {"μs", 1e3},
                                                     {"ms", 1e6},
                                                     {"s", 1e9},
                                                     {"m", 60e9},
                                                     {"min", 60e9},
                                                     {"h", 3600e9}});
}

/// Only the case of the B matters, as it tells bytes from bits.
std::optional<double> read_bytes_a_second(std::string value) {
  Units units;
  for (const auto& [prefix, factor] : Units{{"", 1},
                                            {"k", 1e3},
                                            {"m", 1e6},
                                            {"g", 1e9},
                                            {"t", 1e12},
                                            {"ki", 0x1p10},
                                            {"mi", 0x1p20},
                                            {"gi", 0x1p30}}) {
    units[prefix + "B/s"] = factor;
    units[prefix + "bit/s"] = units[prefix + "Bit/s"] = units[prefix + "bps"] = factor / 8;
  }
  std::ranges::transform(value, value.begin(), [](unsigned char letter) {
    return letter == 'B' ? letter : std::tolower(letter);
  });
  return read_quantity(value, units);
}

Words split_at_commas(const std::string& value) {
  Words pieces;
  boost::split(pieces, value, boost::is_any_of(","));
  std::ranges::for_each(pieces, [](std::string& piece) { boost::trim(piece); });
  return pieces;
}

}  // namespace

SearchLimit read_search_limit(const std::string& value) {
  if (const auto runs = parse_number<std::int64_t>(value); runs > 0) {
    return {runs.value(), 0};
  }
  if (const auto time = read_nanoseconds(value); time > 0) {
    return {0, std::llround(std::ceil(time.value() / 1e6))};
  }
  throw Refusal(exit_bad_usage, "--explore-limit is '", value,
                "'; it must be a number of runs, or a time such as 30s, 5min or 2h");
}

Link read_network(const std::string& value) {
  const Words parts = split_at_commas(value);
  const auto latency = parts.size() == 2 ? read_nanoseconds(parts[0]) : std::nullopt;
  const auto bandwidth = parts.size() == 2 ? read_bytes_a_second(parts[1]) : std::nullopt;
  if (!latency || !bandwidth || *bandwidth < 1) {
    throw Refusal(exit_bad_usage, "--network is '", value,
                  "'; it must be a latency and a bandwidth, such as 2us,10GB/s (bytes) or "
                  "50us,1Gbit/s (bits)");
  }
  return {*latency, std::min(JobPlan().between_nodes.overhead, *latency / 4), *bandwidth / 1e9};
}

std::vector<int> read_rank_counts(const std::string& value) {
  std::vector<int> counts;
  bool is_after_dots = false;
  for (const std::string& piece : split_at_commas(value)) {
    if (piece == "..." || piece == ".." || piece == "…") {
      is_after_dots = true;
      continue;
    }
    const int count = whole_number(piece, "a count of --scaling", 1, max_processes);
    if (std::exchange(is_after_dots, false)) {
      const std::size_t known = counts.size();
      const int last = known > 0 ? counts[known - 1] : 0;
      const int before = known > 1 ? counts[known - 2] : 0;
      const bool adds = known > 2 ? before - counts[known - 3] == last - before
                                  : known == 2 && last % before != 0;
      const bool multiplies =
          known > 2 && last % before == 0 && before * before == last * counts[known - 3];
      if (!adds && !multiplies) {
        throw Refusal(exit_bad_usage, "--scaling is '", value,
                      "'; before '...' it needs three counts ",
                      "with one step or one factor, as in 1,2,3,...,8 or 1,2,4,...,64");
      }
      const auto after = [&](int one) {
        return adds ? one + last - before : one * (last / before);
      };
      for (int next = after(last); next < count; next = after(next)) {
        counts.push_back(next);
      }
    }
    if (!counts.empty() && count <= counts.back()) {
      throw Refusal(exit_bad_usage, "--scaling is '", value, "'; its counts must ascend");
    }
    counts.push_back(count);
  }
  if (is_after_dots) {
    throw Refusal(exit_bad_usage, "--scaling is '", value, "'; a count must follow '...'");
  }
  return counts;
}

}  // namespace minimpi
