// Counts what the checker found, so that each mistake is shown once.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "finding/finding.hpp"
#include "job/processes.hpp"

namespace minimpi {

class FindingCounter {
 public:
  /// False for a repeat: a finding that differs from an earlier one only in its ranks and numbers,
  /// or another error about the very same calls.
  bool add(const Finding& finding);
  void add_ignored(const Finding& finding) { ++ignored_[finding.kind]; }

  [[nodiscard]] bool has_error() const { return errors_ > 0; }
  /// Whether a rank of the deadlock waits in a collective that was found to be out of step.
  [[nodiscard]] bool explains(const Finding& deadlock) const;
  /// The totals, and how often each repeat came. Empty if nothing was found.
  [[nodiscard]] std::string summary(const Processes& all) const;

 private:
  /// With the other parts of the summary, each with its place.
  using Identity =
      std::tuple<FindingKind, Severity, std::vector<std::pair<std::string, std::string>>>;
  /// The places of the calls that a summary names.
  using Subject = std::set<std::string>;

  struct Entry {
    Finding first;
    long long count = 0;
    std::set<ProcessIndex> processes{};
  };

  static Identity identity_of(const Finding& finding);
  static Subject subject_of(const Finding& finding);
  bool is_echo(const Finding& finding);

  std::vector<Entry> entries_;
  std::map<Identity, std::size_t> indices_;
  std::map<std::pair<Subject, Severity>, FindingKind> first_errors_;
  std::map<FindingKind, long long> ignored_;
  int errors_ = 0;
};

}  // namespace minimpi
