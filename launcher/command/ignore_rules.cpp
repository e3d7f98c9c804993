#include "command/ignore_rules.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "command/nearest.hpp"
#include "command/text_file.hpp"

namespace minimpi {
namespace {

FindingKind kind_named(const std::string& typed) {
  std::string name = boost::to_lower_copy(typed);
  std::ranges::replace(name, '_', '-');
  const auto distance = [&](const KindFacts& known) -> std::size_t {
    if (known.name == name || !can_be_ignored(known.kind)) {
      return known.name == name ? 0 : SIZE_MAX;
    }
    const bool is_part = name.size() > 2 && known.name.find(name) != std::string_view::npos;
    return is_part ? 1 : edit_distance(name, known.name);
  };
  const KindFacts& nearest = *std::ranges::min_element(all_kinds(), {}, distance);
  if (nearest.name != name) {
    throw Refusal(exit_bad_usage, "there is no kind of finding '", typed,
                  "' to ignore; did you mean '", nearest.name, "'?");
  }
  if (!can_be_ignored(nearest.kind)) {
    throw Refusal(exit_bad_usage, "'", name, "' cannot be ignored, as a job cannot go on after it");
  }
  return nearest.kind;
}

}  // namespace

IgnoreRule read_ignore_rule(const std::string& words) {
  const auto colon = words.find(':');
  IgnoreRule rule{kind_named(boost::trim_copy(words.substr(0, colon)))};
  if (colon != std::string::npos) {
    rule.pattern = boost::trim_copy(words.substr(colon + 1));
    if (rule.pattern.empty()) {
      throw Refusal(exit_bad_usage, "'", boost::trim_copy(words),
                    "' has no pattern; leave out the colon to ignore all of that kind");
    }
  }
  return rule;
}

std::vector<IgnoreRule> read_ignore_file(const std::string& path) {
  std::vector<IgnoreRule> rules;
  int number = 0;
  for (const std::string& line : read_lines(path, "ignore file")) {
    ++number;
    try {
      if (const std::string words = boost::trim_copy(line.substr(0, line.find('#')));
          !words.empty()) {
        rules.push_back(read_ignore_rule(words));
      }
    } catch (const Refusal& refusal) {
      throw Refusal(exit_bad_usage, path, ":", number, ": ", refusal.what());
    }
  }
  return rules;
}

}  // namespace minimpi
