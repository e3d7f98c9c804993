#include "command/hosts.hpp"

#include <arpa/inet.h>
#include <sys/utsname.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cstring>
#include <fstream>

#include "segment/layout.hpp"
#include "system/numbers.hpp"
#include "system/refusal.hpp"

namespace minimpi {
namespace {

/// By its spelling alone: a name look-up can take seconds where there is no network.
bool is_this_machine(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  utsname machine{};
  uname(&machine);
  const auto first_label = [](const std::string& name) {
    return boost::to_lower_copy(name.substr(0, name.find('.')));
  };
  return first_label(host) == "localhost" || first_label(host) == first_label(machine.nodename);
}

int slots_of(const std::string& count, const std::string& entry) {
  const int slots = parse_number<int>(count).value_or(0);
  if (slots < 1 || slots > max_processes) {
    throw Refusal(exit_bad_usage, "the host '", entry, "' has '", count,
                  "' slots; give a number from 1 to ", max_processes);
  }
  return slots;
}

/// "HOST", "HOST:SLOTS" or "HOST slots=SLOTS", with any other settings after it.
int slots_in_entry(const std::string& entry) {
  std::vector<std::string> fields;
  boost::split(fields, entry, boost::is_any_of(" \t\r="));
  std::erase(fields, "");
  if (fields.empty() || fields[0] == "::1") {
    return fields.empty() ? 0 : 1;
  }
  const auto colon = fields[0].find(':');
  const std::string host = fields[0].substr(0, colon);
  if (!is_this_machine(host)) {
    throw Refusal(exit_bad_usage, "'", host,
                  "' is not this machine, and minimpi runs on one machine only; to run the same "
                  "binary on several, see cluster.md in docs/ or share/doc/minimpi/");
  }
  const auto setting = std::ranges::find(fields, "slots");
  if (fields.end() - setting > 1) {
    return slots_of(setting[1], host);
  }
  return colon == std::string::npos ? 1 : slots_of(fields[0].substr(colon + 1), host);
}

}  // namespace

int slots_in_host_list(const std::string& list) {
  int slots = 0;
  std::vector<std::string> entries;
  for (const std::string& entry : boost::split(entries, list, boost::is_any_of(","))) {
    slots += slots_in_entry(entry);
  }
  return slots;
}

int slots_in_host_file(const std::string& path) {
  std::ifstream file(path);
  int slots = 0;
  for (std::string line; std::getline(file, line);) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    line.erase(0, line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    slots += slots_in_entry(line.substr(0, line.find('#')));
  }
  if (!file.eof()) {
    throw Refusal(exit_bad_usage, "cannot read the host file '", path, "': ", std::strerror(errno));
  }
  return slots;
}

}  // namespace minimpi
