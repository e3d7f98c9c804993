// What the checker found, each mistake once.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "report/places.hpp"

namespace minimpi {

class Tally {
 public:
  Tally(const Processes& all, Places& places, CheckLevel level)
      : all_(all), places_(places), level_(level) {}

  /// Returns the lines to print; none for a repeat. That is the same words about the same source
  /// lines, whatever the ranks, counts and addresses in them.
  std::string add(const Process& process, Errand::Kind kind, std::string_view marked);

  [[nodiscard]] bool has_error() const;
  /// The totals, and how often each repeat came. Empty if nothing was found.
  [[nodiscard]] std::string summary() const;

 private:
  struct Finding {
    bool is_error;
    std::string first_line;
    long long count = 0;
    std::set<int> processes{};
  };

  const Processes& all_;
  Places& places_;
  CheckLevel level_;
  std::vector<Finding> findings_;
  std::map<std::string, std::size_t> indices_;
};

}  // namespace minimpi
