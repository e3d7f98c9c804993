#include "report/ignoring.hpp"

#include <fnmatch.h>

#include <filesystem>

namespace minimpi {
namespace {

/// Whole words of the name must match, so that "step" finds "mp::step(int)" but not "timestep".
bool has_words(const std::string& name, const std::string& pattern) {
  const std::string gap = "[!a-z0-9_]";
  for (const std::string& before : {std::string(), "*" + gap}) {
    for (const std::string& after : {std::string(), pattern.ends_with('/') ? "*" : gap + "*"}) {
      if (fnmatch(text(before, pattern, after).c_str(), name.c_str(), FNM_CASEFOLD) == 0) {
        return true;
      }
    }
  }
  return false;
}

bool matches(const Place& place, const std::string& pattern) {
  // A project's folder is often named as one of its functions is.
  const auto shown = [&](const std::filesystem::path& path) -> std::string {
    return pattern.find('/') != std::string::npos ? path : path.filename();
  };
  return has_words(place.function, pattern) || has_words(shown(place.code.file), pattern) ||
         has_words(text(shown(place.source), ":", place.line), pattern);
}

}  // namespace

bool is_ignored(const Finding& finding, const std::vector<IgnoreRule>& rules) {
  // Of a reliance on buffering, only the sends count. Other ranks may be anywhere.
  std::vector<Place> places;
  for (const auto& [where, callers] : finding.places) {
    if (finding.kind != FindingKind::buffering ||
        std::ranges::count(finding.unbuffered, where, &ShownCall::where) > 0) {
      std::ranges::copy(callers, std::back_inserter(places));
    }
  }
  return std::ranges::any_of(rules, [&](const IgnoreRule& rule) {
    return rule.kind == finding.kind &&
           (rule.pattern.empty() || std::ranges::any_of(places, [&](const Place& place) {
              return matches(place, rule.pattern);
            }));
  });
}

}  // namespace minimpi
