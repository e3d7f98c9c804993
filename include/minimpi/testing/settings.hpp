// What a test case can ask for, beside its numbers of ranks.
#pragma once

#include <mpi.h>

#include <string>
#include <vector>

namespace minimpi {

/// What may follow a case's name: a number of ranks, or one of those below.
struct TestSetting {
  enum class Kind { ranks, error, deadlock, threads, check, seeds, search, time };

  constexpr TestSetting(int number, Kind what = Kind::ranks) : value(number), kind(what) {}

  int value;
  Kind kind;
};

/// The case passes only if a call ends the job with an error of this class.
constexpr TestSetting expect_error(int error_class) {
  return {error_class, TestSetting::Kind::error};
}

/// The case passes only if its ranks deadlock.
constexpr TestSetting expect_deadlock{1, TestSetting::Kind::deadlock};

/// The ranks start with MPI_THREAD_MULTIPLE.
constexpr TestSetting thread_multiple{MPI_THREAD_MULTIPLE, TestSetting::Kind::threads};

/// The case runs as under `mpiexec --check`.
constexpr TestSetting checked{1, TestSetting::Kind::check};

/// The case must pass with that many seeds, as under `mpiexec --explore N`.
constexpr TestSetting explored(int seeds) {
  return {seeds, TestSetting::Kind::seeds};
}

/// The case must pass with every outcome, as under `mpiexec --explore all`.
constexpr TestSetting explored_fully{1, TestSetting::Kind::search};

/// A run of the case fails if it takes longer.
constexpr TestSetting time_limit(int seconds) {
  return {seconds, TestSetting::Kind::time};
}

namespace test_job {

using Words = std::vector<std::string>;
using Settings = std::vector<TestSetting>;

inline int setting_of(const Settings& settings, TestSetting::Kind kind, int otherwise) {
  for (const TestSetting& setting : settings) {
    otherwise = setting.kind == kind ? setting.value : otherwise;
  }
  return otherwise;
}

/// mpiexec's flags.
inline Words flags_for(const Settings& settings) {
  using Kind = TestSetting::Kind;
  Words flags;
  for (const TestSetting& setting : settings) {
    if (setting.kind == Kind::check) {
      flags.emplace_back("--check");
    } else if (setting.kind == Kind::seeds || setting.kind == Kind::search) {
      flags.push_back("--explore=" +
                      (setting.kind == Kind::search ? "all" : std::to_string(setting.value)));
    } else if (setting.kind == Kind::time) {
      flags.push_back("--timeout=" + std::to_string(setting.value));
    }
  }
  return flags;
}

}  // namespace test_job
}  // namespace minimpi
