#include "command/hosts.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "base/machine.hpp"
#include "command/text_file.hpp"
#include "segment/layout.hpp"
#include "system/numbers.hpp"
#include "system/proc.hpp"
#include "system/refusal.hpp"

namespace minimpi {
namespace {

/// The settings that MPICH and Open MPI take after a host, with "_" for "-".
constexpr std::array slot_keys{"slots", "cpu", "count"};
constexpr std::array limit_keys{"max_slots", "slots_max", "max_cpu",
                                "cpu_max",   "max_count", "count_max"};
constexpr std::array idle_keys{"user",
                               "username",
                               "user_name",
                               "port",
                               "ifhn",
                               "binding",
                               "boards",
                               "sockets",
                               "sockets_per_board",
                               "cores",
                               "cores_per_socket"};

std::vector<std::string> split_at(const std::string& line, const char* separators) {
  std::vector<std::string> parts;
  boost::split(parts, line, boost::is_any_of(separators));
  std::erase(parts, "");
  return parts;
}

/// Takes "HOST", "HOST:COUNT" or "[ADDRESS]:COUNT" apart, and drops any "USER@".
std::pair<std::string, std::optional<std::string>> host_and_count(std::string word) {
  word.erase(0, word.find('@') + 1);
  const auto colon = word.rfind(':');
  const bool has_count =
      colon != std::string::npos && (colon == word.find(':') || word[colon - 1] == ']');
  std::string host = has_count ? word.substr(0, colon) : word;
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  return {host, has_count ? std::optional(word.substr(colon + 1)) : std::nullopt};
}

/// Adds a host with its settings. `place` starts each message.
void add_entry(Slots& slots, const std::string& entry, const std::string& place) {
  const auto words = split_at(boost::replace_all_copy(entry, "=", " = "), " \t\f\v");
  if (words.empty()) {
    return;
  }
  auto [host, count] = host_and_count(words[0]);
  if (!is_this_machine(host)) {
    throw Refusal(exit_bad_usage, place, "'", host,
                  "' is not this machine, and minimpi runs on one machine only; to run the same "
                  "binary on several, see cluster.md in docs/ or share/doc/minimpi/");
  }
  std::optional<std::string> limit;
  for (std::size_t at = 1; at < words.size(); at += 3) {
    const std::string key = boost::replace_all_copy(boost::to_lower_copy(words[at]), "-", "_");
    const bool has_value = at + 2 < words.size() && words[at + 1] == "=";
    const auto is_among = [&](const auto& keys) {
      return has_value && std::ranges::count(keys, key) != 0;
    };
    if (is_among(slot_keys)) {
      count = words[at + 2];
    } else if (is_among(limit_keys)) {
      limit = words[at + 2];
    } else if (!is_among(idle_keys)) {
      slots.doubts.push_back(
          text(place, "'", words[at], "' is not understood; write HOST:N or HOST slots=N"));
      break;
    }
  }
  const std::string given = boost::to_lower_copy(count.value_or(limit.value_or("1")));
  const int number =
      given == "*" || given == "auto" ? usable_cores() : parse_number<int>(given).value_or(-1);
  if (number < 0 || number > max_processes - slots.count) {
    slots.doubts.push_back(text(place, "the host '", host, "' has '", given,
                                "' slots; give a number, and at most ", max_processes, " in all"));
  } else {
    slots.count += number;
  }
}

/// Comments run from "#" or "//" to the end of the line, or from "/*" to "*/".
std::string without_comments(std::string_view rest, bool& is_in_block) {
  std::string kept;
  while (!rest.empty() && (is_in_block || !(rest.starts_with('#') || rest.starts_with("//")))) {
    const bool is_mark = rest.starts_with(is_in_block ? "*/" : "/*");
    kept += is_in_block || is_mark ? ' ' : rest[0];
    is_in_block ^= is_mark;
    rest.remove_prefix(is_mark ? 2 : 1);
  }
  return kept;
}

Slots doubted_if_empty(Slots slots, const std::string& source) {
  if (slots.count == 0 && slots.doubts.empty()) {
    slots.doubts.push_back(source + " has no slots");
  }
  return slots;
}

}  // namespace

Slots slots_in_host_list(const std::string& list) {
  Slots slots;
  for (const std::string& entry : split_at(list, ",")) {
    add_entry(slots, entry, "");
  }
  return doubted_if_empty(slots, text("the host list '", list, "'"));
}

Slots slots_in_host_file(const std::string& path) {
  Slots slots;
  bool is_in_block = false;
  int number = 0;
  for (const std::string& line : read_lines(path, "host file")) {
    add_entry(slots, without_comments(line, is_in_block), text(path, ":", ++number, ": "));
  }
  if (is_in_block) {
    slots.doubts.push_back(text(path, ":", number, ": a comment is not closed"));
  }
  return doubted_if_empty(slots, text("the host file '", path, "'"));
}

Slots slots_in_mapping(const std::string& mapping) {
  auto parts = split_at(boost::to_lower_copy(mapping), ":,");
  parts.resize(3);
  const std::string& unit = parts[2];
  const int units = unit == "node" ? 1
                    : unit == "socket" || unit == "package"
                        ? count_core_groups("core_siblings_list")
                    : unit == "core"     ? count_core_groups("thread_siblings_list")
                    : unit == "hwthread" ? static_cast<int>(cores_to_bind().size())
                                         : 0;
  const int each = parse_number<int>(parts[1]).value_or(0);
  if (units == 0 || each < 1 || each > max_processes) {
    return {0,
            {text("--map-by is '", mapping, "'; write ppr:N:UNIT, with N from 1 to ", max_processes,
                  " and node, package, core or hwthread")}};
  }
  return {each * units};
}

}  // namespace minimpi
