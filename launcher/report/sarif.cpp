#include "report/sarif.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "report/callers.hpp"

namespace minimpi {
namespace {

using Json = nlohmann::json;

/// Sources beneath the directory in which mpiexec was started are named from there.
constexpr const char* root_name = "SRCROOT";

std::string escaped_for_uri(const std::string& path) {
  std::string uri;
  for (const unsigned char letter : path) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    if (std::isalnum(letter) != 0 ||
        std::string_view("/-._~").find(static_cast<char>(letter)) != std::string_view::npos) {
      uri += static_cast<char>(letter);
    } else {
      uri += {'%', digits[letter / 16], digits[letter % 16]};
    }
  }
  return uri;
}

Json artifact_of(const std::string& source) {
  const auto whole = std::filesystem::absolute(source).lexically_normal();
  const auto relative = whole.lexically_relative(std::filesystem::current_path());
  if (relative.empty() || *relative.begin() == "..") {
    return {{"uri", "file://" + escaped_for_uri(whole)}};
  }
  return {{"uri", escaped_for_uri(relative)}, {"uriBaseId", root_name}};
}

/// In a message, braces mark placeholders and square brackets mark links.
Json message_of(const std::string& words) {
  std::string plain;
  for (const char letter : words) {
    if (letter == '{' || letter == '}') {
      plain += letter;
    } else if (letter == '[' || letter == ']') {
      plain += '\\';
    }
    plain += letter;
  }
  return {{"text", plain}};
}

Json location_of(const Place& place) {
  Json location = Json::object();
  if (place.has_line()) {
    location["physicalLocation"] = {{"artifactLocation", artifact_of(place.source)},
                                    {"region", {{"startLine", place.line}}}};
  }
  if (!place.function.empty()) {
    location["logicalLocations"] = {{{"fullyQualifiedName", place.function}, {"kind", "function"}}};
  }
  return location;
}

/// One call or crash, and the processes that have that very stack.
struct Occurrence {
  std::string what;
  Callers callers;
  std::vector<ProcessIndex> processes{};
};

std::vector<Occurrence> occurrences_in(const Finding& finding) {
  std::vector<Occurrence> found;
  std::map<std::pair<std::string, std::string>, std::size_t> indices;
  const auto add = [&](std::string_view what, const Callers& callers, ProcessIndex process) {
    if (callers.empty()) {
      return;
    }
    const std::pair key(std::string(what), describe_briefly(callers, callers.size()));
    const auto [entry, is_new] = indices.try_emplace(key, found.size());
    if (is_new) {
      found.push_back({key.first, callers});
    }
    if (auto& processes = found[entry->second].processes;
        std::ranges::count(processes, process) == 0) {
      processes.insert(std::ranges::upper_bound(processes, process), process);
    }
  };
  if (!finding.ranks.empty()) {
    add("crash", finding.stack.places, finding.ranks[0]);
  }
  for (const auto* calls : {&finding.unbuffered, &finding.calls}) {
    for (const ShownCall& call : *calls) {
      add(call.function != FunctionId::none ? function_name(call.function) : "call",
          finding.places.at(call.where), call.where.process);
    }
  }
  for (const RankState& state : finding.states) {
    add("outside MPI", state.stack.places, state.process);
  }
  // The first is the result's location, and an annotation needs a line.
  std::ranges::stable_partition(found, [](const Occurrence& one) {
    return std::ranges::any_of(one.callers, &Place::has_line);
  });
  return found;
}

Json result_of(const ShownFinding& shown, const Processes& all) {
  const Finding& finding = shown.finding;
  const char* level = finding.severity >= Severity::error     ? "error"
                      : finding.severity == Severity::warning ? "warning"
                                                              : "note";
  Json result{{"ruleId", name_of(finding.kind)},
              {"level", level},
              {"message", message_of(shown.prose)},
              {"locations", Json::array()}};
  for (const auto& [what, callers, processes] : occurrences_in(finding)) {
    const Json title = message_of(text(what, " on ", name_ranks(all, processes)));
    Json frames = Json::array();
    for (const Place& place : callers) {
      frames.push_back({{"location", location_of(place)}});
      if (!place.code.file.empty()) {
        frames.back()["module"] = place.code.file;
      }
    }
    result["stacks"].push_back({{"message", title}, {"frames", frames}});
    const auto with_line = std::ranges::find_if(callers, &Place::has_line);
    Json location = location_of(with_line != callers.end() ? *with_line : callers[0]);
    location["message"] = title;
    location["id"] = result["stacks"].size();
    result[result["locations"].empty() ? "locations" : "relatedLocations"].push_back(location);
  }
  return result;
}

}  // namespace

std::string sarif_log(const std::vector<ShownFinding>& findings, const Processes& all) {
  Json rules = Json::array();
  for (const KindFacts& kind : all_kinds()) {
    rules.push_back({{"id", kind.name}, {"shortDescription", {{"text", kind.meaning}}}});
  }
  Json results = Json::array();
  for (const ShownFinding& shown : findings) {
    results.push_back(result_of(shown, all));
  }
  const std::string root = "file://" + escaped_for_uri(std::filesystem::current_path() / "");
  const Json run{
      {"tool", {{"driver", {{"name", "minimpi"}, {"version", MINIMPI_VERSION}, {"rules", rules}}}}},
      {"originalUriBaseIds", {{root_name, {{"uri", root}}}}},
      {"results", results}};
  const Json log{{"version", "2.1.0"}, {"runs", Json::array({run})}};
  return log.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace minimpi
