// What the supervisor of one run tells the front process.
#pragma once

#include <string>
#include <vector>

#include "protocol/journal.hpp"

namespace minimpi {

/// A step of the journal, with all that it points to.
struct Decision {
  Step step;
  std::vector<int> others{};
  /// Empty, or Needs::least and then Needs::most.
  std::vector<int> needs{};

  static auto fields(auto& self) { return std::tie(self.step, self.others, self.needs); }
};

/// A given step in words.
struct Told {
  int given = 0;
  std::string rank;
  std::string call;
  std::string place;
  std::string does;
  /// The same, for after "not". May be empty.
  std::string instead;

  static auto fields(auto& self) {
    return std::tie(self.given, self.rank, self.call, self.place, self.does, self.instead);
  }
};

struct Outcome {
  int exit_code = 0;
  /// False if the launcher refused to start it.
  bool has_run = false;
  /// It was ended by the time limit of its search.
  bool was_cut = false;
  /// In a unit test's case, a check has failed.
  bool has_failed_check = false;
  /// How many jobs it has started for the cases of a unit test.
  int test_cases = 0;
  std::uint64_t execution_hash = 0;
  /// In nanoseconds.
  std::int64_t simulated_time = 0;
  /// Each warning, after what tells it from others.
  std::vector<std::pair<std::string, std::string>> warnings;

  // From the journal, if one was kept.
  RunFacts facts;
  std::vector<Decision> taken;
  std::vector<std::uint64_t> calls;
  std::vector<std::uint64_t> data;
  std::vector<Told> told;

  [[nodiscard]] bool has_failed() const {
    return (exit_code != 0 || has_failed_check) && !facts.is_redundant;
  }
  static auto fields(auto& self) {
    return std::tie(self.exit_code, self.has_run, self.was_cut, self.has_failed_check,
                    self.test_cases, self.execution_hash, self.simulated_time, self.warnings,
                    self.facts, self.taken, self.calls, self.data, self.told);
  }
};

}  // namespace minimpi
