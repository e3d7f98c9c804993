#include "report/callers.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"

namespace minimpi {
namespace {

constexpr std::size_t most_frames_shown = 12;
/// Templates make names of any length.
constexpr std::size_t longest_name = 80;

std::string name_in(const std::string& path) {
  return std::filesystem::path(path).filename();
}

std::string shortened(const std::string& function) {
  return function.size() > longest_name ? function.substr(0, longest_name - 3) + "..." : function;
}

}  // namespace

std::string describe(const Place& place) {
  if (place.has_line()) {
    return text(name_in(place.source), ":", place.line);
  }
  if (!place.function.empty()) {
    return "in " + shortened(place.function);
  }
  const auto* offset = reinterpret_cast<const void*>(place.code.offset);
  return place.code.file.empty() ? "an unknown place" : text(name_in(place.code.file), "+", offset);
}

Callers essential(const Callers& callers) {
  const bool has_lines = std::ranges::any_of(callers, &Place::has_line);
  Callers shown;
  for (auto place = callers.begin(); place != callers.end(); ++place) {
    const auto is_beside = [&](const Place& other) { return other.code.file == place->code.file; };
    if (!has_lines || place->has_line() || place == callers.begin() || place + 1 == callers.end() ||
        !is_beside(place[-1]) || !is_beside(place[1])) {
      shown.push_back(*place);
    }
  }
  return shown;
}

std::vector<Cells> list_callers(const Callers& callers) {
  const Callers shown = essential(callers);
  std::vector<Cells> rows;
  for (const Place& place : shown) {
    if (rows.size() == most_frames_shown) {
      rows.emplace_back(
          text("(and ", counted(std::ssize(shown) - std::ssize(rows), "more caller"), ")"), "");
      break;
    }
    rows.emplace_back(text(rows.empty() ? "in " : "called from ",
                           place.function.empty() ? "a function" : shortened(place.function)),
                      place.has_line() || place.function.empty() ? describe(place) : "");
  }
  return rows;
}

std::size_t depth_past_wrapper(const Callers& shown) {
  const auto outside = std::ranges::find_if(shown, [&](const Place& place) {
    return place.has_line() && place.source != shown[0].source;
  });
  return outside != shown.end() ? outside - shown.begin() + 1 : 1;
}

std::string describe_briefly(const Callers& shown, std::size_t depth) {
  std::string words = describe(shown[0]);
  for (std::size_t index = 1; index < std::min(depth, shown.size()); ++index) {
    words += " < " + describe(shown[index]);
  }
  return words;
}

std::string describe_briefly(const Callers& callers) {
  const Callers shown = essential(callers);
  return describe_briefly(shown, std::max<std::size_t>(depth_past_wrapper(shown), 2));
}

}  // namespace minimpi
